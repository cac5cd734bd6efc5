// Lets a gang that waits for another one step aside.
#pragma once

#include "compiler/analysis/optimizer.h"
#include "compiler/vectorize/private_memory.h"

namespace trefoil::compiler {

/// A gang's progress through a region is an i32 in its frame: one of these, or the number of the
/// yield at which it stopped.
enum Progress : std::int32_t { kFinished = -1, kNotStarted = 0 };

/// Puts a yield on the way round each loop that may wait. False if there is none.
/// Needs normalised control flow.
bool insertYields(llvm::Function &kernel);

/// Needs:      A widened region.
/// Guarantees: It returns at each yield, and goes on from there when it is called again.
/// Why:        A barrier would not do: lanes that have left the loop would run ahead of their
///             sub-group. After widening, the whole gang stops, masks and all.
void makeResumable(llvm::Function &gang, std::uint64_t progressOffset, FrameLayout &frame,
                   Optimizer &optimizer);

} // namespace trefoil::compiler
