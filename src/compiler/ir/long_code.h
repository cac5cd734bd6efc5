// Where code counts as long. Many of LLVM's passes take quadratic time, so long code is cut up.
#pragma once

#include <llvm/IR/Function.h>

namespace trefoil::compiler {

/// In instructions. Ordinary kernels stay below it.
inline constexpr unsigned kLongCode = 4000;

/// Cuts each block of more than `limit` instructions into equal parts of at most `partSize`, and
/// gives the new blocks.
llvm::SmallVector<llvm::BasicBlock *> cutLongBlocks(llvm::Function &function, unsigned limit,
                                                    unsigned partSize);

} // namespace trefoil::compiler
