#include "compiler/link/executable_checks.h"

#include "compiler/ir/markers.h"
#include "compiler/ir/spir.h"
#include "compiler/library/builtin_library.h"
#include "compiler/link/program_variables.h"
#include "compiler/support/build_error.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/Regex.h>

namespace trefoil::compiler {
namespace {

using namespace llvm;

std::string quoted(const GlobalValue &value) {
  StringRef name = value.getName();
  name.consume_front(spir::kKernelBodyPrefix);
  // The demangler does not expect an address space on a member function.
  return "'" + demangle(Regex("^_ZNU3AS[0-9]").sub("_ZN", name)) + "'";
}

/// Walks the calls from one kernel, depth first.
class KernelWalk {
public:
  /// Gives the bytes of private arrays and structs on the deepest chain of calls.
  std::uint64_t visit(const Function &function) {
    if (const auto known = privateBytes.find(&function); known != privateBytes.end())
      return known->second;
    if (!callers.insert(&function).second)
      failAt(function, "the function " + quoted(function) +
                           " is recursive, and not only by tail calls; write it as a loop");
    std::uint64_t own = 0, deepestCallee = 0;
    for (const Instruction &instruction : instructions(function)) {
      if (auto *call = dyn_cast<CallBase>(&instruction))
        deepestCallee = std::max(deepestCallee, visitCall(*call));
      else if (auto *variable = dyn_cast<AllocaInst>(&instruction))
        own = SaturatingAdd(own, aggregateBytes(*variable));
      for (const Value *operand : instruction.operands())
        visitOperand(*operand, function);
    }
    callers.erase(&function);
    return privateBytes[&function] = SaturatingAdd(own, deepestCallee);
  }

  MemoryUse memory;

private:
  static std::uint64_t aggregateBytes(const AllocaInst &variable) {
    if (!isa<ConstantInt>(variable.getArraySize()))
      failAt(*variable.getFunction(), "private memory must have a constant size");
    if (!variable.getAllocatedType()->isAggregateType() && !variable.isArrayAllocation()) return 0;
    return variable.getAllocationSize(variable.getDataLayout())->getFixedValue();
  }

  std::uint64_t visitCall(const CallBase &call) {
    const Function &caller = *call.getFunction();
    if (call.isInlineAsm())
      failAt(caller, "inline assembly in " + quoted(caller) + " is not supported");
    const auto *callee = dyn_cast<Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
    if (!callee) failAt(caller, quoted(caller) + " calls a function through a pointer");
    if (callee->getFunctionType() != call.getFunctionType())
      failAt(caller, quoted(caller) + " calls " + quoted(*callee) +
                         " with other types than its definition has");
    if (!callee->isDeclaration()) return visit(*callee);
    if (seen.insert(callee).second && !isBuiltin(*callee))
      failAt(callee->hasMetadata(kLocationMetadata) ? *callee : caller,
             "the function " + quoted(*callee) + ", called from " + quoted(caller) +
                 ", is not defined");
    return 0;
  }

  void visitOperand(const Value &operand, const Function &user) {
    if (!isa<Constant>(operand) || isa<ConstantData, Function>(operand)) return;
    if (!seen.insert(&operand).second) return;
    if (auto *variable = dyn_cast<GlobalVariable>(&operand)) {
      if (variable->isDeclaration())
        failAt(user, "the variable " + quoted(*variable) + " is not defined");
      if (!isProgramVariable(*variable))
        addVariable(variable->getAddressSpace() == kLocal ? memory.localBytes
                                                          : memory.constantBytes,
                    *variable);
    }
    for (const Value *part : cast<Constant>(operand).operands())
      visitOperand(*part, user);
  }

  SmallPtrSet<const Function *, 16> callers;
  DenseMap<const Function *, std::uint64_t> privateBytes;
  SmallPtrSet<const Value *, 32> seen;
};

} // namespace

void addVariable(std::uint64_t &total, const GlobalVariable &variable) {
  total = SaturatingAdd<std::uint64_t>(
      std::max(total, alignTo(total, variable.getAlign().valueOrOne())),
      variable.getDataLayout().getTypeAllocSize(variable.getValueType()));
}

MemoryUse checkKernel(const Function &kernel) {
  KernelWalk walk;
  walk.memory.privateBytes = walk.visit(kernel);
  return walk.memory;
}

void failAt(const Function &function, const Twine &cause) {
  std::string place;
  if (const MDNode *location = function.getMetadata(kLocationMetadata))
    place = cast<MDString>(location->getOperand(0))->getString().str() + ": ";
  throw BuildError(BuildStatus::Failure, place + "error: " + cause.str() + "\n");
}

} // namespace trefoil::compiler
