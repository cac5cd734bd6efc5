#include "compiler/analysis/locks.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace trefoil::compiler {

bool mayTakeLocks(Function &kernel) {
  DominatorTree dominators(kernel);
  LoopInfo loops(dominators);
  SmallSetVector<const Instruction *, 16> outcomes;
  auto isInLoop = [&](const Instruction *instruction) {
    return loops.getLoopFor(instruction->getParent()) != nullptr;
  };
  for (const Instruction &instruction : instructions(kernel)) {
    if (!isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) || !isInLoop(&instruction)) continue;
    const auto *update = dyn_cast<AtomicRMWInst>(&instruction);
    if (!update || update->getOperation() == AtomicRMWInst::Xchg) return true;
    outcomes.insert(update);
  }
  for (size_t i = 0; i < outcomes.size(); ++i)
    for (const User *user : outcomes[i]->users())
      if (isInLoop(cast<Instruction>(user))) outcomes.insert(cast<Instruction>(user));
  return any_of(outcomes, IsaPred<BranchInst>);
}

} // namespace trefoil::compiler
