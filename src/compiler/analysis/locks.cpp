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

bool isExchange(const Instruction &instruction) {
  const auto *update = dyn_cast<AtomicRMWInst>(&instruction);
  return update ? update->getOperation() == AtomicRMWInst::Xchg
                : isa<AtomicCmpXchgInst>(instruction);
}

/// What goes into a private variable may come out anywhere.
bool maySteer(const Instruction *instruction) {
  const auto *store = dyn_cast<StoreInst>(instruction);
  return store ? isa<AllocaInst>(store->getPointerOperand())
               : isa<BranchInst, SwitchInst>(instruction);
}

class SpinFinder {
public:
  explicit SpinFinder(Function &kernel) : dominators(kernel), loops(dominators) {
    SmallVector<const Instruction *> atomics;
    for (const Instruction &instruction : instructions(kernel))
      if (loopOf(&instruction) && readsAtomically(instruction)) atomics.push_back(&instruction);
    if (atomics.empty()) return;

    SmallSetVector<const Instruction *, 32> steering;
    for (const Instruction &instruction : instructions(kernel))
      if (loopOf(&instruction) && maySteer(&instruction)) steering.insert(&instruction);
    for (size_t i = 0; i < steering.size(); ++i)
      for (const Value *operand : steering[i]->operands())
        if (loopOf(operand)) steering.insert(cast<Instruction>(operand));
    for (const Instruction *atomic : atomics)
      if (isExchange(*atomic) || steering.contains(atomic)) spins.push_back(atomic);
  }

  const Loop *loopOf(const Value *value) const {
    const auto *instruction = dyn_cast<Instruction>(value);
    return instruction ? loops.getLoopFor(instruction->getParent()) : nullptr;
  }

  bool getsOnByItself(const Instruction &atomic) const {
    if (!isa<AtomicRMWInst, AtomicCmpXchgInst>(atomic)) return false;
    const Loop &loop = *loopOf(&atomic);
    SmallSetVector<const Value *, 16> sources;
    sources.insert(atomic.getOperand(0));
    if (isa<AtomicCmpXchgInst>(atomic)) sources.insert(atomic.getOperand(1));
    for (size_t i = 0; i < sources.size(); ++i) {
      const auto *source = dyn_cast<Instruction>(sources[i]);
      if (!source || !loop.contains(source)) continue;
      if (isa<PHINode>(source) && source->getParent() == loop.getHeader()) return true;
      if (getLoadStorePointerOperand(source) == atomic.getOperand(0)) return true;
      sources.insert(source->op_begin(), source->op_end());
    }
    return false;
  }

  SmallVector<const Instruction *> spins;

private:
  DominatorTree dominators;
  LoopInfo loops;
};

} // namespace

bool mayTakeLocks(Function &kernel) { return !SpinFinder(kernel).spins.empty(); }

SmallVector<BackEdge> findWaitingLoops(Function &kernel) {
  SpinFinder finder(kernel);
  SmallSetVector<const Loop *, 4> waiting;
  for (const Instruction *atomic : finder.spins)
    if (!finder.getsOnByItself(*atomic))
      for (const Loop *loop = finder.loopOf(atomic); loop; loop = loop->getParentLoop())
        waiting.insert(loop);
  SmallVector<BackEdge> edges;
  for (const Loop *loop : waiting)
    for (BasicBlock *block : predecessors(loop->getHeader()))
      if (loop->contains(block)) edges.push_back({block, loop->getHeader()});
  return edges;
}

} // namespace trefoil::compiler
