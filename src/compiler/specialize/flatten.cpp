#include "compiler/specialize/flatten.h"

#include "compiler/analysis/lane_operations.h"
#include "compiler/analysis/primitives.h"
#include "compiler/specialize/float_freedom.h"
#include "contract/compiler.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// Inlining can grow a program exponentially. The largest real kernels stay below a tenth of this.
constexpr uint64_t kMaxInstructions = 4'000'000;

/// OpenCL leaves x / 0 and INT_MIN / -1 unspecified, while LLVM and the CPU make them fatal.
void guardDivision(BinaryOperator &division) {
  using namespace PatternMatch;
  if (match(division.getOperand(1),
            m_CheckedInt([](const APInt &value) { return !value.isZero() && !value.isAllOnes(); })))
    return;
  IRBuilder<> builder(&division);
  Value *divisor = builder.CreateFreeze(division.getOperand(1));
  Value *one = ConstantInt::get(divisor->getType(), 1);
  if (division.getOpcode() == Instruction::UDiv || division.getOpcode() == Instruction::URem)
    return division.setOperand(1, builder.CreateBinaryIntrinsic(Intrinsic::umax, divisor, one));

  // The guard reads only the divisor, so that a uniform divisor stays uniform.
  Value *isZeroOrMinusOne = builder.CreateICmpULE(builder.CreateAdd(divisor, one), one);
  Value *result = builder.CreateBinOp(division.getOpcode(), division.getOperand(0),
                                      builder.CreateSelect(isZeroOrMinusOne, one, divisor));
  if (division.getOpcode() == Instruction::SDiv)
    result = builder.CreateSelect(isZeroOrMinusOne, builder.CreateNeg(result), result);
  division.replaceAllUsesWith(result);
  division.eraseFromParent();
}

/// Drops the promises that do not hold once work-items share a thread, or that only hinder.
void prepareFunction(Function &function, const Target &target) {
  target.applyTo(function);
  function.setNotConvergent();
  function.removeFnAttr(Attribute::AlwaysInline);
  // Other work-items write through `restrict` pointers during a barrier.
  for (Argument &argument : function.args())
    argument.removeAttr(Attribute::NoAlias);
  if (function.hasFnAttribute(Attribute::NoInline)) function.addFnAttr(Attribute::Cold);

  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (auto *call = dyn_cast<CallInst>(&instruction)) call->setNotConvergent();
    if (instruction.isIntDivRem())
      guardDivision(cast<BinaryOperator>(instruction));
    else if (isa<AssumeInst, NoAliasScopeDeclInst>(instruction))
      instruction.eraseFromParent();
  }
}

/// A built-in such as `log`: a function of its arguments alone, but with a branch for rare cases.
/// LLVM can merge and hoist its calls, but not its inlined body.
bool isBranchingFormula(const Function &function) {
  return function.doesNotAccessMemory() && function.willReturn() && function.size() > 1 &&
         !function.getName().starts_with("program.");
}

class Inliner {
public:
  enum Formulas : bool { kKeepFormulas, kInlineFormulas };

  Inliner(Optimizer &optimizer, Formulas formulas) : optimizer(optimizer), formulas(formulas) {}

  bool keptFormulas() const { return kept; }

  /// Callees are finished and cleaned up first, so that their clutter is not copied.
  uint64_t flatten(Function &function) {
    if (uint64_t known = sizes.lookup(&function)) return known;
    SmallVector<CallInst *> calls;
    uint64_t size = 0;
    bool hasVariables = false;
    for (Instruction &instruction : instructions(function)) {
      ++size;
      hasVariables |= isa<AllocaInst>(instruction);
      auto *call = dyn_cast<CallInst>(&instruction);
      Function *callee = call ? call->getCalledFunction() : nullptr;
      if (!callee || callee->isDeclaration()) continue;
      uint64_t calleeSize = flatten(*callee);
      if (callee->hasFnAttribute(Attribute::NoInline)) continue;
      size += calleeSize;
      if (formulas == kKeepFormulas && isBranchingFormula(*callee)) {
        callee->setSpeculatable();
        kept = true;
      } else {
        calls.push_back(call);
      }
    }
    if (size > kMaxInstructions)
      throw CompileError(formatv("with its calls inlined, {0} has more than {1} instructions",
                                 function.getName(), kMaxInstructions));

    // Last first: inlining moves the rest of the call's block.
    for (CallInst *call : reverse(calls)) {
      InlineFunctionInfo info;
      InlineResult result = InlineFunction(*call, info);
      if (!result.isSuccess())
        throw CompileError(formatv("cannot inline a call in {0}: {1}", function.getName(),
                                   result.getFailureReason()));
    }
    if (hasVariables) optimizer.run(function, "lower-expect,sroa,early-cse,simplifycfg");
    return sizes[&function] = function.getInstructionCount();
  }

private:
  Optimizer &optimizer;
  Formulas formulas;
  bool kept = false;
  DenseMap<const Function *, uint64_t> sizes;
};

/// Each work-item may change its own copy. LLVM removes the copy if none does.
void copyStructArguments(Function &kernel) {
  IRBuilder<> builder(&*kernel.getEntryBlock().begin());
  for (Argument &argument : kernel.args()) {
    Type *type = argument.getParamByValType();
    if (!type) continue;
    uint64_t bytes = kernel.getDataLayout().getTypeAllocSize(type);
    AllocaInst *copy = builder.CreateAlloca(type);
    copy->setAlignment(std::max(copy->getAlign(), argument.getParamAlign().valueOrOne()));
    argument.replaceAllUsesWith(copy);
    builder.CreateMemCpy(copy, copy->getAlign(), &argument, argument.getParamAlign(), bytes);
    argument.removeAttr(Attribute::ByVal);
    argument.addAttr(Attribute::NoAlias);
    argument.addAttr(Attribute::ReadOnly);
    if (bytes != 0) kernel.addDereferenceableParamAttr(argument.getArgNo(), bytes);
  }
}

} // namespace

void flattenKernel(Function &kernel, const Target &target, Optimizer &optimizer) {
  Module &module = *kernel.getParent();
  module.setTargetTriple(optimizer.machine().getTargetTriple());
  module.setDataLayout(optimizer.machine().createDataLayout());
  StripDebugInfo(module);
  annotatePrimitives(module);
  annotateLaneOperations(module);
  for (Function &function : module)
    if (!function.isDeclaration()) prepareFunction(function, target);
  copyStructArguments(kernel);
  Inliner inliner(optimizer, Inliner::kKeepFormulas);
  inliner.flatten(kernel);
  if (inliner.keptFormulas()) {
    optimizer.run(kernel, "sroa,early-cse<memssa>,loop-mssa(licm)");
    Inliner(optimizer, Inliner::kInlineFormulas).flatten(kernel);
  }
  optimizer.run(kernel, "sroa,instsimplify,adce");
  settleFloatingPoint(kernel, target, optimizer);
  removeUnusedDefinitions(module);
}

} // namespace trefoil::compiler
