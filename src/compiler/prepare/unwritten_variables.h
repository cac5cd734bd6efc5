// Variables that are read before they are written.
#pragma once

#include <llvm/IR/Function.h>

namespace trefoil::compiler {

/// Makes the numbers in variables start as zeros, except in long arrays.
///
/// Needs: A function that has not been optimised.
/// Why:   LLVM gives such a number another value at each use, and takes a branch on it for
///        unreachable. The stores cost nothing where the variable lives in registers.
void zeroUnwrittenVariables(llvm::Function &function);

} // namespace trefoil::compiler
