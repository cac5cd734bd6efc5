#include "compiler/driver/compilation.h"

#include "compiler/prepare/inliner.h"

using namespace llvm;

namespace trefoil::compiler {

Compilation::Compilation(StringRef bitcode, const KernelSignature &signature, const Target &target,
                         const CompilerSettings &settings)
    : bitcode(bitcode), signature(signature), target(target), settings(settings),
      machine(target.createMachine(CodeGenOptLevel::Default)),
      optimizer(*machine, settings.verify) {}

bool Compilation::keepsCalls() const { return !keptFunctions(*module).empty(); }

KernelTraits Compilation::traits() const {
  KernelTraits traits = findTraits(*kernel);
  traits.isDebugged = isDebugged;
  // The checks and gdb follow the application's groups, whether or not the kernel does.
  if (settings.check || isDebugged) traits.cooperates = traits.observesGroups = true;
  if (!target.hasBypassingStores) traits.outputs = {};
  if (keepsCalls()) {
    traits.isHuge = true;
    traits.inlinedSize = inlinedSize(*kernel);
  }
  return traits;
}

GangOptions Compilation::gangOptions() const {
  constexpr unsigned kFullCopyBudget = 1000;
  return {.target = target,
          .lanes = plan.lanes(),
          .alwaysFull = plan.alwaysFull,
          .smallRange = facts.smallRange,
          .smallBuffers = facts.smallBuffers,
          .vectors = plan.vectorLayout(),
          .triesWindows = facts.effort == Effort::High,
          .fullCopyBudget = facts.effort == Effort::High ? kFullCopyBudget : 0};
}

} // namespace trefoil::compiler
