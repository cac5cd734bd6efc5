#include "compiler/analysis/locks.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

bool readsAtomically(const Instruction &instruction) {
  if (const auto *call = dyn_cast<CallInst>(&instruction))
    return call->getCalledFunction() &&
           any_of(instructions(call->getCalledFunction()), readsAtomically);
  return instruction.isAtomic() && !instruction.getType()->isVoidTy();
}

} // namespace

bool mayTakeLocks(Function &kernel) {
  DominatorTree dominators(kernel);
  LoopInfo loops(dominators);
  SmallSetVector<const Instruction *, 16> outcomes;
  auto isInLoop = [&](const Instruction *instruction) {
    return loops.getLoopFor(instruction->getParent()) != nullptr;
  };
  for (const Instruction &instruction : instructions(kernel)) {
    if (!readsAtomically(instruction) || !isInLoop(&instruction)) continue;
    const auto *update = dyn_cast<AtomicRMWInst>(&instruction);
    if (isa<AtomicCmpXchgInst>(instruction) ||
        (update && update->getOperation() == AtomicRMWInst::Xchg))
      return true;
    outcomes.insert(&instruction);
  }
  for (size_t i = 0; i < outcomes.size(); ++i)
    for (const User *user : outcomes[i]->users())
      if (isInLoop(cast<Instruction>(user))) outcomes.insert(cast<Instruction>(user));
  return any_of(outcomes, IsaPred<BranchInst>);
}

} // namespace trefoil::compiler
