#include "compiler/analysis/waiting_loops.h"

#include "compiler/analysis/kernel_aliasing.h"
#include "compiler/analysis/loop_exits.h"
#include "compiler/analysis/primitives.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// Where a load or a copy reads. Null for anything else.
const Value *readPointerOf(const Instruction &instruction) {
  if (const auto *copy = dyn_cast<MemTransferInst>(&instruction)) return copy->getRawSource();
  return isa<LoadInst>(instruction) ? instruction.getOperand(0) : nullptr;
}

bool isSharedRead(const Instruction &instruction) {
  if (const Value *pointer = readPointerOf(instruction))
    return !is_contained({kPrivate, kConstant}, pointer->getType()->getPointerAddressSpace());
  if (const auto *call = dyn_cast<CallInst>(&instruction))
    return call->getCalledFunction() && !call->getCalledFunction()->isDeclaration() &&
           call->mayReadFromMemory();
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction);
}

bool isExplicit(const Instruction *read) { return read->isAtomic() || read->isVolatile(); }

class WaitFinder {
public:
  WaitFinder(const Loop &loop, const LoopInfo &loops, const DominatorTree &dominators,
             const WrittenMemory &writtenByKernel)
      : loop(loop), exits(loop, loops, dominators), writtenByKernel(writtenByKernel) {}

  std::optional<Wait> classify() const {
    const auto reads = to_vector(make_filter_range(
        exits.steering(), [](const Instruction *source) { return isSharedRead(*source); }));
    if (reads.empty()) return std::nullopt;
    const std::optional<Wait> kind = any_of(reads, isExplicit) ? ofAtomics(reads) : ofPlain(reads);
    const auto isRegularBarrier = [&](const Instruction &instruction) {
      return isPrimitive(&instruction, Primitive::Barrier) && exits.runsInEachRound(instruction);
    };
    return kind && anyInLoop(isRegularBarrier) ? Wait::AtBarrier : kind;
  }

private:
  using Reads = ArrayRef<const Instruction *>;

  /// A count does not excuse these: to give up after so many tries is not what the author meant.
  Wait ofAtomics(Reads reads) const {
    return any_of(reads, [&](const Instruction *read) { return mayTake(*read); }) ? Wait::Contest
                                                                                  : Wait::Poll;
  }

  bool mayTake(const Instruction &read) const {
    if (!isa<AtomicRMWInst, AtomicCmpXchgInst>(read) || !exits.isSteady(read.getOperand(0)))
      return false;
    const auto *update = dyn_cast<AtomicRMWInst>(&read);
    if (!update || update->getOperation() == AtomicRMWInst::Xchg) return true;
    if (match(update->getValOperand(), PatternMatch::m_Zero())) return false;
    // Adding takes something only if the loop may give it back, as a semaphore's does.
    return !is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub}, update->getOperation()) ||
           anyInLoop([&](const Instruction &other) {
             return &other != update && writtenPointerOf(other) == update->getPointerOperand();
           });
  }

  std::optional<Wait> ofPlain(Reads reads) const {
    const bool standsStill = !exits.steersByState();
    // Only a write could end it, so that may also be the host's or another kernel's.
    if (standsStill && !exits.isCounted()) return Wait::Poll;
    if (none_of(reads, [&](const Instruction *read) {
          const Value *pointer = readPointerOf(*read);
          return !pointer || writtenByKernel.mayHold(pointer);
        }))
      return std::nullopt;
    if (!exits.isCounted()) return Wait::Search;
    return standsStill && onlyWatches() ? std::optional(Wait::Poll) : std::nullopt;
  }

  /// Then its count is a time-out.
  bool onlyWatches() const {
    return !anyInLoop([&](const Instruction &instruction) {
      const Value *written = writtenPointerOf(instruction);
      return (written && written->getType()->getPointerAddressSpace() != kPrivate) ||
             (isSharedRead(instruction) && !exits.isSteady(&instruction));
    });
  }

  bool anyInLoop(function_ref<bool(const Instruction &)> holds) const {
    return any_of(loop.blocks(), [&](const BasicBlock *block) { return any_of(*block, holds); });
  }

  const Loop &loop;
  LoopExits exits;
  const WrittenMemory &writtenByKernel;
};

} // namespace

SmallVector<WaitingLoop> findWaitingLoops(Function &function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  if (loops.empty()) return {};
  WrittenMemory written;
  for (const BasicBlock &block : function)
    written.add(block);

  SmallVector<WaitingLoop> found;
  for (const Loop *loop : loops.getLoopsInPreorder()) {
    if (none_of(loop->blocks(), [](const BasicBlock *b) { return any_of(*b, isSharedRead); }))
      continue;
    if (const std::optional<Wait> kind = WaitFinder(*loop, loops, dominators, written).classify())
      found.push_back({loop->getHeader(), *kind});
  }
  return found;
}

void markWaitingLoops(Function &function) {
  for (const auto [header, kind] : findWaitingLoops(function)) {
    IRBuilder<> builder(&*header->getFirstInsertionPt());
    callPrimitive(builder, Primitive::Wait, unsigned(kind));
  }
}

void eraseWaitMarks(BasicBlock &block) {
  for (Instruction &instruction : make_early_inc_range(block))
    if (isPrimitive(&instruction, Primitive::Wait)) instruction.eraseFromParent();
}

} // namespace trefoil::compiler
