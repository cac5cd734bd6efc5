#include "compiler/analysis/loop_walks.h"

#include "compiler/analysis/linear_address.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace trefoil::compiler {

LoopWalks::LoopWalks(Function &function)
    : dominators(function), loops(dominators),
      libraryFacts(function.getParent()->getTargetTriple()), library(libraryFacts),
      assumptions(function), evolution(function, library, assumptions, dominators, loops) {}

std::optional<int64_t> LoopWalks::stepOf(Instruction &access) {
  const Loop *loop = loops.getLoopFor(access.getParent());
  if (!loop) return 0;
  LinearAddress address(getLoadStorePointerOperand(&access), access.getDataLayout());
  address.factors[address.root] = 1;
  uint32_t step = 0;
  for (auto [term, factor] : address.factors) {
    const SCEV *value = evolution.getSCEV(term);
    if (evolution.isLoopInvariant(value, loop)) continue;
    const auto *recurrence = dyn_cast<SCEVAddRecExpr>(value);
    const auto *increment =
        recurrence ? dyn_cast<SCEVConstant>(recurrence->getStepRecurrence(evolution)) : nullptr;
    if (!increment) return std::nullopt;
    step += factor * uint32_t(increment->getAPInt().sextOrTrunc(32).getZExtValue());
  }
  return int32_t(step);
}

} // namespace trefoil::compiler
