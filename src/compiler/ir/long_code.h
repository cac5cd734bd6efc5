// Where code counts as long. Many of LLVM's passes take quadratic time, so long code is cut up.
#pragma once

#include <llvm/IR/Function.h>

namespace trefoil::compiler {

/// Instructions, with each branch counted as many: it is mostly the paths that cost the time.
std::size_t weightOf(const llvm::BasicBlock &block);
std::size_t weightOf(const llvm::Function &function);

/// A weight. Ordinary kernels stay below it.
inline constexpr std::size_t kLongCode = 16'000;

/// Cuts each block of more than `limit` instructions into equal parts of at most `partSize`, and
/// gives the new blocks.
llvm::SmallVector<llvm::BasicBlock *> cutLongBlocks(llvm::Function &function, unsigned limit,
                                                    unsigned partSize);

} // namespace trefoil::compiler
