// Operations on `half` that LLVM's back end would do one lane at a time.
#pragma once

#include <llvm/IR/Function.h>

namespace trefoil::compiler {

/// Rewrites them in `float`, with the same results.
///
/// Needs: Code that will not be simplified again.
/// Why:   The built-in functions compute in `float` already, but InstCombine narrows them.
void lowerHalfOperations(llvm::Function &function);

} // namespace trefoil::compiler
