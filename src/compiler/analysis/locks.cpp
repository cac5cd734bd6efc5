#include "compiler/analysis/locks.h"

#include "compiler/address_spaces.h"
#include "compiler/analysis/loop_progress.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

bool readsVolatile(const Instruction &instruction) {
  return isa<LoadInst>(instruction) && instruction.isVolatile() && !isPrivateAccess(instruction);
}

bool isExchange(const Instruction &instruction) {
  const auto *update = dyn_cast<AtomicRMWInst>(&instruction);
  return update ? update->getOperation() == AtomicRMWInst::Xchg
                : isa<AtomicCmpXchgInst>(instruction);
}

/// A private variable is an alloca, or later an offset from its own query of the gang's frame.
bool mayShareVariable(const Instruction *load, const Instruction *store) {
  if (isa<CallInst>(store)) return true;
  const Value *read = getUnderlyingObject(getLoadStorePointerOperand(load));
  const Value *written = getUnderlyingObject(getLoadStorePointerOperand(store));
  return read == written || !isa<AllocaInst, CallInst>(read) || !isa<AllocaInst, CallInst>(written);
}

bool writesPrivately(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  if (!call) return isa<StoreInst>(instruction) && isPrivateAccess(instruction);
  Type *privatePointer = PointerType::get(call->getContext(), kPrivate);
  return readsAtomically(*call) && is_contained(call->getFunctionType()->params(), privatePointer);
}

using Instructions = SmallSetVector<const Instruction *, 16>;

class SpinFinder {
public:
  /// It takes the loops with the `exempt` headers to wait for nothing.
  explicit SpinFinder(Function &kernel, ArrayRef<BasicBlock *> exempt = {})
      : dominators(kernel), loops(dominators) {
    for (const Instruction &instruction : instructions(kernel))
      if (loopOf(&instruction) && (readsAtomically(instruction) || readsVolatile(instruction)))
        spins.push_back(&instruction);
    if (spins.empty()) return;
    for (const Loop *loop : loops.getLoopsInPreorder())
      if (mayWait.contains(loop->getParentLoop()) ||
          !LoopProgress(*loop, dominators).endsByItself())
        mayWait.insert(loop);
    for (const BasicBlock *header : exempt)
      mayWait.erase(loops.getLoopFor(header));
    Instructions steering = findSteering(kernel);
    for (const Instruction *value : steering)
      if (readsVolatile(*value)) volatilePolls.push_back(value);
    erase_if(spins, [&](const Instruction *read) {
      if (readsAtomically(*read))
        return !steering.contains(read) &&
               !(isExchange(*read) && (mayWait.contains(loopOf(read)) || !volatilePolls.empty()));
      return !steering.contains(read) || !progressAround(read).onlyWatches(*cast<LoadInst>(read));
    });
  }

  const Loop *loopOf(const Value *value) const {
    const auto *instruction = dyn_cast<Instruction>(value);
    return instruction ? loops.getLoopFor(instruction->getParent()) : nullptr;
  }

  LoopProgress progressAround(const Instruction *atomic) const {
    return {*loopOf(atomic), dominators};
  }

  SmallVector<const Instruction *> spins, volatilePolls;

private:
  /// What the branches in loops that may wait depend on, also by way of private variables.
  Instructions findSteering(const Function &kernel) const {
    Instructions steering;
    SmallVector<const Instruction *> stores;
    for (const Instruction &instruction : instructions(kernel)) {
      if (!loopOf(&instruction)) continue;
      if (isa<BranchInst, SwitchInst>(instruction) && mayWait.contains(loopOf(&instruction)))
        steering.insert(&instruction);
      if (writesPrivately(instruction)) stores.push_back(&instruction);
    }
    for (size_t i = 0; i < steering.size(); ++i) {
      const Instruction *user = steering[i];
      for (const Value *operand : user->operands())
        if (loopOf(operand)) steering.insert(cast<Instruction>(operand));
      if (isa<LoadInst>(user) && isPrivateAccess(*user))
        for (const Instruction *store : stores)
          if (mayShareVariable(user, store)) steering.insert(store);
    }
    return steering;
  }

  DominatorTree dominators;
  LoopInfo loops;
  /// The loops that may not end by themselves, and those inside them.
  SmallPtrSet<const Loop *, 8> mayWait;
};

} // namespace

bool mayTakeLocks(Function &kernel) { return !SpinFinder(kernel).spins.empty(); }

std::vector<std::vector<BasicBlock *>> findRetryLoops(Function &kernel) {
  SpinFinder finder(kernel);
  SmallSetVector<BasicBlock *, 4> headers;
  std::vector<std::vector<BasicBlock *>> found;
  for (const Instruction *atomic : finder.spins)
    if (const Loop *loop = finder.loopOf(atomic);
        finder.progressAround(atomic).onlyRetries(*atomic) && headers.insert(loop->getHeader()))
      found.push_back(loop->getBlocks().vec());
  // What they count may be the tickets of a lock that is watched without an atomic.
  if (!found.empty() && !SpinFinder(kernel, headers.getArrayRef()).volatilePolls.empty()) return {};
  return found;
}

SmallVector<BackEdge> findWaitingLoops(Function &kernel) {
  SpinFinder finder(kernel);
  SmallVector<const Instruction *> waits = finder.spins;
  erase_if(waits, [&](const Instruction *atomic) {
    return finder.progressAround(atomic).getsOnByItself(*atomic);
  });
  // A work-item that has stepped aside may hold a lock that others watch without an atomic.
  if (!waits.empty()) waits.append(finder.volatilePolls);
  SmallSetVector<const Loop *, 4> waiting;
  for (const Instruction *wait : waits)
    for (const Loop *loop = finder.loopOf(wait); loop; loop = loop->getParentLoop())
      waiting.insert(loop);
  SmallVector<BackEdge> edges;
  for (const Loop *loop : waiting)
    for (BasicBlock *block : predecessors(loop->getHeader()))
      if (loop->contains(block)) edges.push_back({block, loop->getHeader()});
  return edges;
}

} // namespace trefoil::compiler
