#include "compiler/specialize/retry_loops.h"

#include "compiler/analysis/locks.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// Primitives and lane operations have a meaning only in the kernel.
bool makesCalls(const BasicBlock *block) {
  return any_of(*block, [](const Instruction &instruction) {
    return isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction);
  });
}

/// So have the addresses of local variables. As instructions, they become arguments.
void passAddressesIn(ArrayRef<BasicBlock *> loop, Function &kernel) {
  for (BasicBlock *block : loop)
    for (Instruction &instruction : *block)
      for (Use &operand : instruction.operands())
        if (isa<GlobalVariable, ConstantExpr>(operand))
          operand = new FreezeInst(operand, "", kernel.getEntryBlock().begin());
}

} // namespace

void outlineRetryLoops(Function &kernel, Optimizer &optimizer) {
  const std::vector<std::vector<BasicBlock *>> loops = findRetryLoops(kernel);
  if (loops.empty()) return;
  const CodeExtractorAnalysisCache facts(kernel);
  for (const std::vector<BasicBlock *> &loop : loops) {
    if (any_of(loop, makesCalls)) continue;
    passAddressesIn(loop, kernel);
    Function *retry = CodeExtractor(loop).extractCodeRegion(facts);
    if (!retry) continue;
    retry->setName(kRetryLoopName);
    retry->addFnAttr(Attribute::NoInline);
  }
  optimizer.normalizeControlFlow(kernel);
}

} // namespace trefoil::compiler
