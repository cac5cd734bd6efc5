// Loops whose iterations are far apart in memory.
#pragma once

#include "compiler/analysis/lane_shapes.h"
#include "compiler/analysis/loop_walks.h"

namespace trefoil::compiler {

/// No prefetcher follows a step of this many bytes.
inline constexpr std::int64_t kFarStepBytes = 1024;

struct BreadthFirstLoop {
  llvm::BasicBlock *header;
  /// With the bytes by which each moves in an iteration.
  llvm::SmallVector<std::pair<llvm::Instruction *, std::int64_t>> farAccesses;
};

/// The loops that all work-items of a group could run one iteration at a time: their lanes are
/// contiguous, but each iteration is far from the last, so one gang alone would hop through memory.
llvm::SmallVector<BreadthFirstLoop> findBreadthFirstLoops(const LaneShapes &shapes,
                                                          LoopWalks &walks);

} // namespace trefoil::compiler
