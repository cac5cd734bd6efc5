// Saturating conversions to integers, which LLVM's back end would do one lane at a time.
#pragma once

#include <llvm/IR/Function.h>

namespace trefoil::compiler {

/// Rewrites those of vectors and of halves as a clamp and a plain conversion.
void lowerSaturatingCasts(llvm::Function &function);

} // namespace trefoil::compiler
