// Private arrays that could live in registers.
#pragma once

#include <llvm/IR/Function.h>

namespace trefoil::compiler {

/// Asks LLVM to unroll the short loops whose counters index a small private array, beyond its usual
/// limit. False if there are none.
///
/// Why: Kernels written for GPUs count on that, and one such loop keeps the whole array in memory.
bool markLoopsOverSmallArrays(llvm::Function &kernel);

} // namespace trefoil::compiler
