#include "compiler/analysis/locks.h"

#include "compiler/address_spaces.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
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

bool isPrivateAccess(const Instruction *instruction) {
  return isa<LoadInst, StoreInst>(instruction) && getLoadStoreAddressSpace(instruction) == kPrivate;
}

/// A private variable is an alloca, or later an offset from its own query of the gang's frame.
bool mayShareVariable(const Instruction *load, const Instruction *store) {
  const Value *read = getUnderlyingObject(getLoadStorePointerOperand(load));
  const Value *written = getUnderlyingObject(getLoadStorePointerOperand(store));
  return read == written || !isa<AllocaInst, CallInst>(read) || !isa<AllocaInst, CallInst>(written);
}

using Instructions = SmallSetVector<const Instruction *, 16>;

/// The instructions of `loop` that `value` is computed from, over the uses that `follows` accepts.
Instructions sourcesOf(const Value *value, const Loop &loop,
                       function_ref<bool(const Use &)> follows = nullptr) {
  Instructions sources;
  for (SmallVector<const Value *> work{value}; !work.empty();) {
    const auto *source = dyn_cast<Instruction>(work.pop_back_val());
    if (!source || !loop.contains(source) || !sources.insert(source)) continue;
    for (const Use &operand : source->operands())
      if (!follows || follows(operand)) work.push_back(operand);
  }
  return sources;
}

bool passesValueOn(const Use &use) {
  if (isa<SelectInst>(use.getUser())) return use.getOperandNo() != 0;
  return isa<PHINode, CastInst, ExtractValueInst, FreezeInst>(use.getUser());
}

bool expectsWhatItLastSaw(const AtomicCmpXchgInst &swap, const Loop &loop) {
  return any_of(
      sourcesOf(swap.getCompareOperand(), loop, passesValueOn), [&](const Instruction *source) {
        return source == &swap || getLoadStorePointerOperand(source) == swap.getPointerOperand();
      });
}

/// Whether it is a variable of the loop whose next value depends on no branch and no atomic.
bool stepsInEachRound(const Instruction *value, const Loop &loop) {
  auto isCarried = [&](const Instruction *i) {
    return isa<PHINode>(i) && i->getParent() == loop.getHeader();
  };
  return isCarried(value) && none_of(sourcesOf(value, loop), [&](const Instruction *source) {
           return readsAtomically(*source) || (isa<PHINode>(source) && !isCarried(source));
         });
}

class SpinFinder {
public:
  explicit SpinFinder(Function &kernel) : dominators(kernel), loops(dominators) {
    for (const Instruction &instruction : instructions(kernel))
      if (loopOf(&instruction) && readsAtomically(instruction)) spins.push_back(&instruction);
    if (spins.empty()) return;
    Instructions steering = findSteering(kernel);
    for (const Instruction *value : steering)
      if (isa<LoadInst>(value) && value->isVolatile() && !isPrivateAccess(value))
        volatilePolls.push_back(value);
    erase_if(spins, [&](const Instruction *atomic) {
      return !isExchange(*atomic) && !steering.contains(atomic);
    });
  }

  const Loop *loopOf(const Value *value) const {
    const auto *instruction = dyn_cast<Instruction>(value);
    return instruction ? loops.getLoopFor(instruction->getParent()) : nullptr;
  }

  bool getsOnByItself(const Instruction &atomic) const {
    if (!isa<AtomicRMWInst, AtomicCmpXchgInst>(atomic)) return false;
    const Loop &loop = *loopOf(&atomic);
    const auto *swap = dyn_cast<AtomicCmpXchgInst>(&atomic);
    if (swap && runsInEachRound(*swap, loop) && expectsWhatItLastSaw(*swap, loop)) return true;
    return any_of(sourcesOf(atomic.getOperand(0), loop),
                  [&](const Instruction *source) { return stepsInEachRound(source, loop); });
  }

  SmallVector<const Instruction *> spins, volatilePolls;

private:
  /// What the branches in loops depend on, also by way of private variables.
  Instructions findSteering(const Function &kernel) const {
    Instructions steering;
    SmallVector<const Instruction *> stores;
    for (const Instruction &instruction : instructions(kernel)) {
      if (!loopOf(&instruction)) continue;
      if (isa<BranchInst, SwitchInst>(instruction)) steering.insert(&instruction);
      if (isa<StoreInst>(instruction) && isPrivateAccess(&instruction))
        stores.push_back(&instruction);
    }
    for (size_t i = 0; i < steering.size(); ++i) {
      const Instruction *user = steering[i];
      for (const Value *operand : user->operands())
        if (loopOf(operand)) steering.insert(cast<Instruction>(operand));
      if (isa<LoadInst>(user) && isPrivateAccess(user))
        for (const Instruction *store : stores)
          if (mayShareVariable(user, store)) steering.insert(store);
    }
    return steering;
  }

  bool runsInEachRound(const Instruction &instruction, const Loop &loop) const {
    SmallVector<BasicBlock *, 2> latches;
    loop.getLoopLatches(latches);
    return all_of(latches, [&](const BasicBlock *latch) {
      return dominators.dominates(instruction.getParent(), latch);
    });
  }

  DominatorTree dominators;
  LoopInfo loops;
};

} // namespace

bool mayTakeLocks(Function &kernel) { return !SpinFinder(kernel).spins.empty(); }

SmallVector<BackEdge> findWaitingLoops(Function &kernel) {
  SpinFinder finder(kernel);
  SmallVector<const Instruction *> waits = finder.spins;
  erase_if(waits, [&](const Instruction *atomic) { return finder.getsOnByItself(*atomic); });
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
