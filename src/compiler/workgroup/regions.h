// Splits a kernel at its barriers.
#pragma once

#include "compiler/analysis/lane_shapes.h"
#include "compiler/analysis/optimizer.h"
#include "compiler/vectorize/private_memory.h"

namespace trefoil::compiler {

/// Region 0 starts where the kernel does, region k after barrier k. A group runs a region for all
/// its work-items, then the region whose barrier they have reached, until none has.
struct Regions {
  llvm::SmallVector<llvm::Function *> functions;
  /// For each region, the barriers that it can reach.
  llvm::SmallVector<llvm::SmallVector<unsigned, 2>> successors;
  /// The group's state starts with an i32, where work-items write the barrier that they reach.
  FrameLayout groupState;
  /// Set if some work-items might miss a barrier, as after an early return. Each lane then has an
  /// i32 of its own at this offset of the frame, and runs only the region that it names.
  std::optional<std::uint64_t> resumeOffset;
  /// Set if gangs yield: where the frame holds their Progress.
  std::optional<std::uint64_t> progressOffset;

  bool needFramePerGang() const { return functions.size() > 1 || progressOffset; }
};

/// Needs:      Normalised control flow, private arrays placed.
/// Guarantees: Regions are scalar kernels without barriers, in normalised form. A value that is
///             live across a barrier is recomputed if that is cheap, and otherwise kept once for
///             the group, the gang or the lane, as its shape allows.
/// Why:        Splitting before widening lets every region start with all lanes on, and keeps
///             barriers out of the vectorizer altogether.
Regions splitAtBarriers(llvm::Function &kernel, const Neighbours &lanes, FrameLayout &frame,
                        Optimizer &optimizer);

} // namespace trefoil::compiler
