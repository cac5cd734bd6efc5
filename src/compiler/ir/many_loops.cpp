#include "compiler/ir/many_loops.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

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

} // namespace trefoil::compiler
