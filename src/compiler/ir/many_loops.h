// Keeps LLVM's loop analyses from taking quadratic time, or worse, in kernels with many loops.
#pragma once

#include <llvm/IR/Function.h>

namespace trefoil::compiler {

/// If there are many loops, puts a branch whose two edges go to one block before some of them.
/// LLVM's `simplifycfg` takes those away again.
///
/// Why: To count a loop's rounds, LLVM collects the conditions of all branches that lead to it,
///      back to the last block with two ways in. In a row of loops, that is all earlier loops.
void separateLoops(llvm::Function &function);

} // namespace trefoil::compiler
