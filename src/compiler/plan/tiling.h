// The part of planning that only large launches repay: gangs of several registers, several rows
// in each lane, and the order of loops.
#pragma once

#include "compiler/plan/cost_model.h"
#include "compiler/plan/plan.h"

namespace trefoil::compiler {

/// Needs a plan whose width is one register, or forced. May change the width.
void chooseTiling(Plan &plan, llvm::Function &kernel, const Specialization &facts,
                  const Target &target, const CostModel &costs);

struct BreadthFirstLoop {
  llvm::BasicBlock *header;
  /// With the bytes by which each moves in an iteration.
  llvm::SmallVector<std::pair<llvm::Instruction *, std::int64_t>> farAccesses;
};

/// The loops that all work-items of a group should run one iteration at a time: their lanes are
/// contiguous, but each iteration is far from the last, so one gang alone would hop through memory.
llvm::SmallVector<BreadthFirstLoop> findBreadthFirstLoops(llvm::Function &kernel,
                                                          const Neighbours &lanes);

bool gainsFromBreadthFirst(llvm::Function &kernel, const Neighbours &lanes);

} // namespace trefoil::compiler
