// The kernel's side of OpenCL C's printf.
#pragma once

#include <llvm/IR/Module.h>

namespace trefoil::compiler {

bool isPrintf(const llvm::Function &declaration);

/// Replaces variadic calls of printf.
///
/// Guarantees: Each is a plain call of a LaneCall::Printf, which hands the values and their
///             real types to hostPrintf.
/// Why:        The host can then check the format against the arguments. Out of line, the values
///             are packed on the thread's stack, and the vectorizer sees no private array.
void lowerPrintf(llvm::Module &module);

} // namespace trefoil::compiler
