#include "compiler/analysis/loop_progress.h"

#include "compiler/address_spaces.h"
#include "compiler/analysis/kernel_aliasing.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace trefoil::compiler {
namespace {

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

const Value *withoutBitCast(const Value *value) {
  const auto *bits = dyn_cast<BitCastInst>(value);
  return bits ? bits->getOperand(0) : value;
}

/// Apart from its first guess. A lock expects to be free, or keeps an older guess.
bool expectsOnlyWhatItLastSaw(const AtomicCmpXchgInst &swap, const Loop &loop) {
  const Value *expected = withoutBitCast(swap.getCompareOperand());
  if (const auto *guess = dyn_cast<PHINode>(expected);
      guess && guess->getParent() == loop.getHeader() && loop.getLoopLatch())
    expected = withoutBitCast(guess->getIncomingValueForBlock(loop.getLoopLatch()));
  const auto *read = dyn_cast<LoadInst>(expected);
  return match(expected, m_ExtractValue<0>(m_Specific(&swap))) ||
         (read && loop.contains(read) && read->getPointerOperand() == swap.getPointerOperand());
}

/// Whether `condition` having this `value` shows that `swap` failed.
bool provesFailure(const Value *condition, bool value, const AtomicCmpXchgInst &swap,
                   unsigned depth = 4) {
  if (depth-- == 0) return false;
  const Value *first = nullptr, *second = nullptr;
  if (match(condition, m_Not(m_Value(first)))) return provesFailure(first, !value, swap, depth);
  if (value ? match(condition, m_LogicalAnd(m_Value(first), m_Value(second)))
            : match(condition, m_LogicalOr(m_Value(first), m_Value(second))))
    return provesFailure(first, value, swap, depth) || provesFailure(second, value, swap, depth);
  const auto *test = dyn_cast<CmpInst>(condition);
  if (!test) return !value && match(condition, m_ExtractValue<1>(m_Specific(&swap)));
  auto compares = [&](const Value *old, const Value *expected) {
    return match(withoutBitCast(old), m_ExtractValue<0>(m_Specific(&swap))) &&
           withoutBitCast(expected) == withoutBitCast(swap.getCompareOperand());
  };
  return is_contained({CmpInst::ICMP_NE, CmpInst::FCMP_UNE},
                      value ? test->getPredicate() : test->getInversePredicate()) &&
         (compares(test->getOperand(0), test->getOperand(1)) ||
          compares(test->getOperand(1), test->getOperand(0)));
}

/// Whether `test` lets the loop go on only while a number that it counts up is below a limit.
bool drawsTickets(const BranchInst &test, const Loop &loop) {
  CmpPredicate predicate;
  const Value *drawn = nullptr, *limit = nullptr;
  if (!match(test.getCondition(),
             m_ICmp(predicate, m_ZExtOrSExtOrSelf(m_Value(drawn)), m_Value(limit))))
    return false;
  const auto *draw = dyn_cast<AtomicRMWInst>(drawn);
  if (!loop.contains(test.getSuccessor(0))) predicate = CmpInst::getInversePredicate(predicate);
  return draw && draw->getOperation() == AtomicRMWInst::Add &&
         match(draw->getValOperand(), m_StrictlyPositive()) && loop.isLoopInvariant(limit) &&
         (ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate)) &&
         none_of(draw->getPointerOperand()->users(), [&](const User *other) {
           const auto *access = dyn_cast<Instruction>(other);
           return access && access != draw && loop.contains(access) && access->mayWriteToMemory();
         });
}

bool isOverwrittenIn(const Loop &loop, const Instruction &load) {
  auto overwrites = [&](const Instruction &store) {
    return isa<StoreInst>(store) && !KernelAliasing::areApart(getLoadStorePointerOperand(&store),
                                                              getLoadStorePointerOperand(&load));
  };
  return isa<LoadInst>(load) &&
         any_of(loop.blocks(), [&](const BasicBlock *block) { return any_of(*block, overwrites); });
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

} // namespace

bool readsAtomically(const Instruction &instruction) {
  if (const auto *call = dyn_cast<CallInst>(&instruction))
    return call->getCalledFunction() &&
           any_of(instructions(call->getCalledFunction()), readsAtomically);
  return instruction.isAtomic() && !instruction.getType()->isVoidTy();
}

bool isPrivateAccess(const Instruction &instruction) {
  return isa<LoadInst, StoreInst>(instruction) &&
         getLoadStoreAddressSpace(&instruction) == kPrivate;
}

bool LoopProgress::runsInEachRound(const Instruction &instruction) const {
  SmallVector<BasicBlock *, 2> latches;
  loop.getLoopLatches(latches);
  return all_of(latches, [&](const BasicBlock *latch) {
    return dominators.dominates(instruction.getParent(), latch);
  });
}

/// The two-way branch with which `block` may leave the loop, if every round comes to it.
const BranchInst *LoopProgress::regularTest(const BasicBlock &block) const {
  const auto *test = dyn_cast<BranchInst>(block.getTerminator());
  return test && loop.isLoopExiting(&block) && runsInEachRound(*test) ? test : nullptr;
}

bool LoopProgress::endsByItself() const {
  bool counts = false;
  for (const BasicBlock *block : loop.blocks()) {
    if (!loop.isLoopExiting(block)) continue;
    const BranchInst *test = regularTest(*block);
    if (!test) return false;
    if (drawsTickets(*test, loop)) {
      counts = true;
      continue;
    }
    for (const Instruction *source : sourcesOf(test->getCondition(), loop)) {
      bool isVariable = isa<PHINode>(source);
      if (source->mayHaveSideEffects() || source->isAtomic() || isPrivateAccess(*source) ||
          isOverwrittenIn(loop, *source) || (isVariable && source->getParent() != loop.getHeader()))
        return false;
      counts |= isVariable;
    }
  }
  return counts;
}

bool LoopProgress::onlyRetries(const Instruction &atomic) const {
  const auto *swap = dyn_cast<AtomicCmpXchgInst>(&atomic);
  return swap && loop.isInnermost() && expectsOnlyWhatItLastSaw(*swap, loop) &&
         any_of(loop.blocks(), [&](const BasicBlock *block) {
           const BranchInst *test = regularTest(*block);
           return test &&
                  provesFailure(test->getCondition(), loop.contains(test->getSuccessor(0)), *swap);
         });
}

bool LoopProgress::getsOnByItself(const Instruction &atomic) const {
  if (!isa<AtomicRMWInst, AtomicCmpXchgInst>(atomic)) return false;
  const auto *swap = dyn_cast<AtomicCmpXchgInst>(&atomic);
  if (swap && runsInEachRound(*swap) && expectsWhatItLastSaw(*swap, loop)) return true;
  return any_of(sourcesOf(atomic.getOperand(0), loop),
                [&](const Instruction *source) { return stepsInEachRound(source, loop); });
}

bool LoopProgress::onlyWatches(const LoadInst &load) const {
  auto publishes = [](const Instruction &instruction) {
    return instruction.mayWriteToMemory() && !isPrivateAccess(instruction) &&
           !isa<LoadInst, FenceInst, IntrinsicInst>(instruction);
  };
  return !endsByItself() && none_of(sourcesOf(load.getPointerOperand(), loop), IsaPred<PHINode>) &&
         none_of(loop.blocks(), [&](const BasicBlock *block) { return any_of(*block, publishes); });
}

} // namespace trefoil::compiler
