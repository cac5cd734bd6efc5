// Keeps LLVM's loop analyses from taking quadratic time, or worse, in kernels with many loops.
#pragma once

#include "compiler/ir/optimizer.h"

namespace trefoil::compiler {

/// If there are many loops, puts a branch whose two edges go to one block before some of them.
/// LLVM's `simplifycfg` takes those away again.
///
/// Why: To count a loop's rounds, LLVM collects the conditions of all branches that lead to it,
///      back to the last block with two ways in. In a row of loops, that is all earlier loops.
void separateLoops(llvm::Function &function);

/// If there are many loops, does the work of LLVM's `loop-rotate`.
///
/// Why: That pass keeps the dominator tree up to date, at a cost in the function's size for each
/// loop.
void rotateManyLoops(llvm::Function &function, Optimizer &optimizer);

} // namespace trefoil::compiler
