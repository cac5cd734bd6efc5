// Kernels that race in local memory, and get away with it where neighbours run in step.
#pragma once

#include <llvm/IR/Function.h>

namespace trefoil::compiler {

/// Whether it writes to an array of `volatile` local memory and reads such memory, as the last
/// steps of a reduction without barriers do. Its gangs must then be as wide as a GPU's warps.
bool countsOnWarps(const llvm::Function &kernel);

/// Whether a work-item may read local memory that another writes between the same two barriers.
bool mayRaceInLocalMemory(const llvm::Function &kernel);

/// Such a kernel gets at least this many lanes along dimension 0, on every CPU.
inline constexpr unsigned kFewestRacingLanes = 8;

} // namespace trefoil::compiler
