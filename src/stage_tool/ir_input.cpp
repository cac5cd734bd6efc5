#include "stage_tool/ir_input.h"

#include "compiler/ir/lane_operations.h"
#include "compiler/ir/primitives.h"
#include "compiler/ir/spir.h"
#include "compiler/link/kernel_signatures.h"
#include "stage_tool/stage_request.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SourceMgr.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

void describeArguments(Function &kernel) {
  for (const StringRef kind : {spir::kArgumentNames, spir::kArgumentTypes, spir::kArgumentBaseTypes,
                               spir::kArgumentQualifiers, spir::kArgumentAccess}) {
    if (kernel.hasMetadata(kind)) continue;
    SmallVector<Metadata *> texts;
    for (const Argument &argument : kernel.args())
      texts.push_back(MDString::get(kernel.getContext(),
                                    kind == spir::kArgumentNames ? argument.getName() : ""));
    kernel.setMetadata(kind, MDNode::get(kernel.getContext(), texts));
  }
}

/// The steps take for granted that a query's one operand is a small constant.
void requireValidPrimitives(const Module &module) {
  for (const Function &function : module) {
    const StringRef name = function.getName();
    if (!name.starts_with("__trefoil_") || !function.getReturnType()->isIntegerTy(64) ||
        name.contains("lanes_") || function.arg_empty())
      continue;
    for (const User *user : function.users()) {
      const auto *call = dyn_cast<CallInst>(user);
      const auto *operand = call ? dyn_cast<ConstantInt>(call->getOperand(0)) : nullptr;
      if (!operand || operand->uge(3)) refuse(name + " must be called with 0, 1 or 2");
    }
  }
}

/// OpenCL C has no others, but llvm-reduce makes them.
void requireDirectCalls(const Module &module) {
  for (const Function &function : module)
    for (const Instruction &instruction : instructions(function))
      if (const auto *call = dyn_cast<CallBase>(&instruction); call && !call->getCalledFunction())
        refuse(function.getName() + " has a call that names no function of its type");
}

void requireNoRecursion(Module &module) {
  CallGraph calls(module);
  for (auto group = scc_begin(&calls); !group.isAtEnd(); ++group)
    if (group.hasCycle()) refuse(group->front()->getFunction()->getName() + " is recursive");
}

} // namespace

std::unique_ptr<Module> parseIr(MemoryBufferRef text, LLVMContext &context) {
  static_cast<cl::opt<bool> *>(cl::getRegisteredOptions()["allow-incomplete-ir"])->setValue(true);
  SMDiagnostic problem;
  std::unique_ptr<Module> module = parseAssembly(text, problem, context);
  std::string message;
  raw_string_ostream stream(message);
  if (!module) problem.print(nullptr, stream, false, /*ShowKindLabel=*/false);
  if (!module || verifyModule(*module, &stream)) refuse(StringRef(message).rtrim());
  return module;
}

void completeProgram(Module &module) {
  module.setTargetTriple(Triple(spir::kTriple));
  module.setDataLayout(module.getTargetTriple().computeDataLayout());
  for_each(make_filter_range(module, spir::isKernel), describeArguments);
}

KernelSignature signatureOfLoaded(const Function &kernel) {
  KernelSignature signature{.name = kernel.getName().str()};
  for (const Argument &argument : kernel.args()) {
    signature.arguments.push_back(describeSlot(argument));
    signature.arguments.back().name = argument.getName();
  }
  layOutArguments(signature);
  return signature;
}

void completeKernel(Compilation &c, const StepRange &range) {
  requireDirectCalls(*c.module);
  requireNoRecursion(*c.module);
  requireValidPrimitives(*c.module);
  if (!range.startsAfter("build-entry") && !c.kernel->getReturnType()->isVoidTy())
    refuse("the kernel " + c.kernel->getName() + " must return void");
  if (!range.startsAfter("flatten")) return;
  c.module->setTargetTriple(c.machine->getTargetTriple());
  c.module->setDataLayout(c.machine->createDataLayout());
  c.target.applyTo(*c.kernel);
  annotatePrimitives(*c.module);
  annotateLaneOperations(*c.module);
  if (range.startsAfter("build-entry"))
    c.entry.function = std::exchange(c.kernel, nullptr);
  else if (range.startsAfter("specialize"))
    c.optimizer.normalizeControlFlow(*c.kernel);
}

} // namespace trefoil::compiler
