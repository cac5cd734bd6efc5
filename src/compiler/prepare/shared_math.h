// Decides which calls of math functions share one copy of the function.
#pragma once

#include "compiler/ir/optimizer.h"

#include <llvm/IR/Instructions.h>

namespace trefoil::compiler {

/// Whether `function` is a built-in that computes a real number from scalars alone.
bool isScalarMath(const llvm::Function &function);
/// Whether it is also long enough to be worth a call, as `exp` is, and can be widened by itself.
bool isLongMath(const llvm::Function &function);

/// Gives the calls of such functions that are better left out of line. A kernel with few has none.
///
/// Needs: A kernel in which all else is inlined, and math functions that call no other.
/// Why:   Each inlined call costs milliseconds to compile, and generated kernels have hundreds.
llvm::SmallVector<llvm::CallInst *> chooseSharedMathCalls(llvm::Function &kernel,
                                                          Optimizer &optimizer);

} // namespace trefoil::compiler
