// Saturating conversions to integers, which LLVM's back end would do one lane at a time.
#pragma once

#include "compiler/target/target.h"

namespace trefoil::compiler {

/// Rewrites those of vectors and of halves as a clamp and a plain conversion.
void lowerSaturatingCasts(llvm::Function &function, const Target &target);

/// Guarantees: A vector of floats is converted to integers of its own size, and then narrowed.
/// Why:        With SVE's longer registers, LLVM 22 fails if narrower ones are extended again.
void convertBeforeNarrowing(llvm::Function &function);

} // namespace trefoil::compiler
