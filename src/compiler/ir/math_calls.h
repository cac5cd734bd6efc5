// Calls of math functions that stay out of line, and still run in lanes.
#pragma once

#include <llvm/IR/Function.h>

namespace trefoil::compiler {

/// Needs: A function from scalars to a scalar, with normalised control flow, one way out and no
///        variable in memory. Its result depends on its arguments alone, and any are allowed.
void markSharedMath(llvm::Function &function);
bool isSharedMath(const llvm::Function &function);

/// The function so marked that `instruction` calls, or null.
llvm::Function *sharedMathCalledBy(const llvm::Instruction &instruction);

/// Marks the form of such a function that serves a whole gang.
void markWidenedMath(llvm::Function &function);
bool isWidenedMath(const llvm::Function &function);

} // namespace trefoil::compiler
