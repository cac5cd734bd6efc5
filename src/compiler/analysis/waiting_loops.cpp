#include "compiler/analysis/waiting_loops.h"

#include "compiler/analysis/barrier_intervals.h"
#include "compiler/analysis/loop_exits.h"
#include "compiler/ir/kernel_aliasing.h"
#include "compiler/ir/lane_operations.h"
#include "compiler/ir/primitives.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

bool isSharedRead(const Instruction &instruction) {
  if (const Value *pointer = readPointerOf(instruction))
    return !is_contained({kPrivate, kConstant}, pointer->getType()->getPointerAddressSpace());
  const auto *call = dyn_cast<CallInst>(&instruction);
  return call && call->getCalledFunction() && !call->getCalledFunction()->isDeclaration() &&
         call->mayReadFromMemory();
}

bool isExplicit(const Instruction *read) { return read->isAtomic() || read->isVolatile(); }

bool isBarrier(const Instruction &instruction) {
  return isPrimitive(&instruction, Primitive::Barrier);
}

/// Such as `atomic_or(p, 0)`, the atomic load of OpenCL C 1.x.
bool changesNothing(const Instruction &instruction) {
  const auto *update = dyn_cast<AtomicRMWInst>(&instruction);
  return update && match(update->getValOperand(), PatternMatch::m_Zero()) &&
         is_contained({AtomicRMWInst::Add, AtomicRMWInst::Or}, update->getOperation());
}

/// What other work-items may write while one reads.
class Writers {
public:
  explicit Writers(const Function &function) : isKernel(function.hasExternalLinkage()) {
    for (const Interval &interval : findBarrierIntervals(function)) {
      byInterval.emplace_back();
      for (const Instruction *instruction : interval) {
        intervals[instruction] = byInterval.size() - 1;
        byInterval.back().add(*instruction);
        anywhere.add(*instruction);
      }
    }
  }

  bool mayChange(const Instruction &read, bool acrossBarriers) const {
    const Value *pointer = readPointerOf(read);
    if (!pointer || !isKernel) return true;
    const bool isOwnGroups = pointer->getType()->getPointerAddressSpace() == kLocal;
    return (isOwnGroups && !acrossBarriers ? byInterval[intervals.at(&read)] : anywhere)
        .mayHold(pointer);
  }

private:
  bool isKernel;
  WrittenMemory anywhere;
  SmallVector<WrittenMemory, 0> byInterval;
  DenseMap<const Instruction *, size_t> intervals;
};

class WaitFinder {
public:
  WaitFinder(const Loop &loop, const LoopInfo &loops, const DominatorTree &dominators,
             const Writers &writers)
      : loop(loop), exits(loop, loops, dominators), writers(writers) {}

  std::optional<Wait> classify() const {
    const auto reads = to_vector(make_filter_range(
        exits.steering(), [](const Instruction *source) { return isSharedRead(*source); }));
    if (reads.empty()) return std::nullopt;
    const std::optional<Wait> kind = any_of(reads, isExplicit) ? ofAtomics(reads) : ofPlain(reads);
    const auto isRegularBarrier = [&](const Instruction &instruction) {
      return isBarrier(instruction) && exits.runsInEachRound(instruction);
    };
    return kind && anyInLoop(isRegularBarrier) ? Wait::AtBarrier : kind;
  }

private:
  using Reads = ArrayRef<const Instruction *>;

  /// A count does not excuse these: to give up after so many tries is not what the author meant.
  Wait ofAtomics(Reads reads) const {
    if (any_of(reads, [&](const Instruction *read) { return mayTake(*read); }))
      return Wait::Contest;
    return !exits.isCounted() && staysInPlace() && writesNothing() ? Wait::Spin : Wait::Poll;
  }

  bool mayTake(const Instruction &read) const {
    if (!isa<AtomicRMWInst, AtomicCmpXchgInst>(read) || changesNothing(read) ||
        !exits.isSteady(read.getOperand(0)))
      return false;
    // Adding takes something only if the loop may give it back, as a semaphore's does.
    const auto *update = dyn_cast<AtomicRMWInst>(&read);
    return !update ||
           !is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub}, update->getOperation()) ||
           anyInLoop([&](const Instruction &other) {
             return &other != update && writtenPointerOf(other) == update->getPointerOperand();
           });
  }

  std::optional<Wait> ofPlain(Reads reads) const {
    const bool standsStill = !exits.steersByState();
    // Only a write could end it, so that may also be the host's or another kernel's.
    if (standsStill && !exits.isCounted()) return writesNothing() ? Wait::Spin : Wait::Poll;
    const bool hasBarrier = anyInLoop(isBarrier);
    if (none_of(reads,
                [&](const Instruction *read) { return writers.mayChange(*read, hasBarrier); }))
      return std::nullopt;
    const bool countIsTimeOut = standsStill && staysInPlace();
    return !exits.isCounted() || countIsTimeOut ? std::optional(Wait::Search) : std::nullopt;
  }

  bool staysInPlace() const {
    return !anyInLoop([&](const Instruction &instruction) {
      const Value *pointer = readPointerOf(instruction);
      return isSharedRead(instruction) && (!pointer || !exits.isSteady(pointer));
    });
  }

  bool writesNothing() const {
    return !anyInLoop([](const Instruction &instruction) {
      const Value *pointer = writtenPointerOf(instruction);
      return pointer && pointer->getType()->getPointerAddressSpace() != kPrivate &&
             !changesNothing(instruction);
    });
  }

  bool anyInLoop(function_ref<bool(const Instruction &)> holds) const {
    return any_of(loop.blocks(), [&](const BasicBlock *block) { return any_of(*block, holds); });
  }

  const Loop &loop;
  LoopExits exits;
  const Writers &writers;
};

} // namespace

const Value *readPointerOf(const Instruction &instruction) {
  if (const auto *copy = dyn_cast<MemTransferInst>(&instruction)) return copy->getRawSource();
  return isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction) ? instruction.getOperand(0)
                                                                      : nullptr;
}

SmallVector<WaitingLoop> findWaitingLoops(Function &function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  if (loops.empty()) return {};
  const Writers writers(function);
  SmallVector<WaitingLoop> found;
  for (const Loop *loop : loops.getLoopsInPreorder()) {
    if (none_of(loop->blocks(), [](const BasicBlock *b) { return any_of(*b, isSharedRead); }))
      continue;
    if (const std::optional<Wait> kind = WaitFinder(*loop, loops, dominators, writers).classify())
      found.push_back({loop->getHeader(), *kind});
  }
  return found;
}

void markWaitingLoops(Function &function) {
  // A warp meets again before the next round of a loop around a wait, so that loop must stay one.
  const bool hasWarps = any_of(instructions(function), [](const Instruction &instruction) {
    return asLaneOperation(&instruction) == LaneOperation::Meet;
  });
  for (const auto [header, kind] : findWaitingLoops(function)) {
    IRBuilder<> builder(&*header->getFirstInsertionPt());
    builder.SetCurrentDebugLocation(header->getTerminator()->getDebugLoc());
    CallInst *mark = callPrimitive(builder, Primitive::Wait, unsigned(kind));
    if (hasWarps && kind != Wait::AtBarrier) mark->setCannotDuplicate();
  }
}

std::optional<Wait> asWaitMark(const Instruction &instruction) {
  if (!isPrimitive(&instruction, Primitive::Wait)) return std::nullopt;
  return Wait(asPrimitive(&instruction)->dimension);
}

void eraseWaitMarks(BasicBlock &block) {
  for (Instruction &instruction : make_early_inc_range(block))
    if (isPrimitive(&instruction, Primitive::Wait)) instruction.eraseFromParent();
}

} // namespace trefoil::compiler
