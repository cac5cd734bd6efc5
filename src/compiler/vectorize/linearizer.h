// Control flow for lanes that share one program counter.
#pragma once

#include "compiler/vectorize/gang.h"

namespace trefoil::compiler {

/// Emits the whole of `kernel` at the gang's insertion point, walking its dominator tree.
///
/// Guarantees: Uniform branches and loops stay branches and loops. Both sides of a divergent
///             branch run in turn, each under its mask, and each is skipped if it has no lane.
///             Phis and masks become stack variables, for LLVM to promote.
/// Why:        Since no block runs with an empty mask, a uniform load, store or division can stay
///             one scalar instruction wherever it stands.
void linearize(llvm::Function &kernel, Gang &gang);

} // namespace trefoil::compiler
