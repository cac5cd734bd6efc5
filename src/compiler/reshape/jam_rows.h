// Register tiling: each lane runs several work-items of a second dimension.
#pragma once

#include <llvm/IR/Function.h>

namespace trefoil::compiler {

/// Rewrites the kernel to run its own work-item and the next `rows` - 1 of its tile in `dimension`.
///
/// Needs:      RowDependence allows it, and the kernel does not observe its group.
/// Guarantees: What the rows have in common is computed once. If the tile has fewer rows left
///             (never, with `alwaysEnough`), or the rows disagree on a branch, a copy of the
///             original code runs them one by one.
void jamRows(llvm::Function &kernel, unsigned dimension, unsigned rows, bool alwaysEnough);

} // namespace trefoil::compiler
