#include "compiler/specialize/retry_loops.h"

#include "compiler/analysis/waiting_loops.h"
#include "compiler/ir/markers.h"
#include "compiler/ir/primitives.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace trefoil::compiler {
namespace {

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

/// Whether `loop` goes round only if a compare-and-swap with the value last seen has failed. Left
/// alone, its work-item then succeeds in the next round.
bool onlyRetries(const Loop &loop, const DominatorTree &dominators) {
  const auto isRetried = [&](const Instruction &instruction) {
    const auto *swap = dyn_cast<AtomicCmpXchgInst>(&instruction);
    return swap && expectsOnlyWhatItLastSaw(*swap, loop) &&
           any_of(loop.blocks(), [&](const BasicBlock *block) {
             const auto *test = dyn_cast<BranchInst>(block->getTerminator());
             return test && loop.isLoopExiting(block) &&
                    dominators.dominates(block, loop.getLoopLatch()) &&
                    provesFailure(test->getCondition(), loop.contains(test->getSuccessor(0)),
                                  *swap);
           });
  };
  return loop.isInnermost() &&
         any_of(loop.blocks(), [&](const BasicBlock *block) { return any_of(*block, isRetried); });
}

/// Primitives and lane operations have a meaning only in the kernel.
bool makesCalls(const BasicBlock *block) {
  return any_of(*block, [](const Instruction &instruction) {
    return isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction) &&
           !isPrimitive(&instruction, Primitive::Wait);
  });
}

/// So have the addresses of local variables. As instructions, they become arguments.
void passAddressesIn(ArrayRef<BasicBlock *> loop, Function &kernel) {
  for (BasicBlock *block : loop)
    for (Instruction &instruction : *block)
      for (Use &operand : instruction.operands())
        if (isa<GlobalVariable, ConstantExpr>(operand))
          operand = new FreezeInst(operand, "", kernel.getEntryBlock().begin());
}

/// The blocks of each, header first.
std::vector<std::vector<BasicBlock *>> findRetryLoops(Function &kernel) {
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  std::vector<std::vector<BasicBlock *>> found;
  for (const Loop *loop : loops.getLoopsInPreorder())
    if (onlyRetries(*loop, dominators) && none_of(loop->blocks(), makesCalls))
      found.push_back(loop->getBlocks().vec());
  return found;
}

} // namespace

void outlineRetryLoops(Function &kernel, Optimizer &optimizer) {
  const std::vector<std::vector<BasicBlock *>> loops = findRetryLoops(kernel);
  if (loops.empty()) return;
  const CodeExtractorAnalysisCache facts(kernel);
  for (const std::vector<BasicBlock *> &loop : loops) {
    for (BasicBlock *block : loop)
      eraseWaitMarks(*block);
    passAddressesIn(loop, kernel);
    Function *retry = CodeExtractor(loop).extractCodeRegion(facts);
    if (!retry) continue;
    retry->setName("retry_loop");
    markLaneCall(*retry, LaneCall::RetryLoop);
  }
  optimizer.normalizeControlFlow(kernel);
}

} // namespace trefoil::compiler
