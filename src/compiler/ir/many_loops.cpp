#include "compiler/ir/many_loops.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/SimplifyQuery.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopRotationUtils.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

constexpr size_t kManyLoops = 16;
constexpr size_t kLoopsInRow = 4;

} // namespace

void separateLoops(Function &function) {
  const LoopInfo loops{DominatorTree(function)};
  const auto all = loops.getLoopsInPreorder();
  if (all.size() <= kManyLoops) return;
  for (size_t index = kLoopsInRow; index < all.size(); index += kLoopsInRow) {
    BasicBlock *before = all[index]->getLoopPredecessor();
    if (!before) continue;
    BasicBlock *fork = SplitBlockPredecessors(all[index]->getHeader(), before, ".fork");
    BasicBlock *preheader = fork->splitBasicBlock(fork->getTerminator(), "preheader");
    ReplaceInstWithInst(
        fork->getTerminator(),
        BranchInst::Create(preheader, preheader, ConstantInt::getTrue(function.getContext())));
  }
}

void rotateManyLoops(Function &function, Optimizer &optimizer) {
  constexpr unsigned kMaxHeaderSize = 16; // As in the pass.
  if (LoopInfo(DominatorTree(function)).getLoopsInPreorder().size() <= kManyLoops) return;
  optimizer.run(function, "loop-simplify,lcssa");
  LoopInfo loops{DominatorTree(function)};
  const TargetTransformInfo costs = optimizer.machine().getTargetTransformInfo(function);
  AssumptionCache assumptions(function);
  const auto all = loops.getLoopsInPreorder();
  for (Loop *loop : reverse(all))
    LoopRotation(loop, &loops, &costs, &assumptions, /*DT=*/nullptr, /*SE=*/nullptr,
                 /*MSSAU=*/nullptr, SimplifyQuery(function.getDataLayout()), /*RotationOnly=*/false,
                 kMaxHeaderSize,
                 /*IsUtilMode=*/false);
}

} // namespace trefoil::compiler
