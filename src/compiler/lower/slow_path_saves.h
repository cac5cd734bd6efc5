#pragma once

#include "compiler/target/target.h"

namespace trefoil::compiler {

/// Guarantees: The vectors that a loop holds across a lane-by-lane call of a slow path are stored
///             just before that call, and loaded just after it.
/// Why:        A call destroys every vector register. LLVM then tends to keep the loop's sums in
///             memory in all rounds, although hardly any round makes the call.
void saveVectorsAroundSlowPaths(llvm::Function &function, const Target &target);

} // namespace trefoil::compiler
