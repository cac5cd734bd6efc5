// Atomic minima and maxima.
#pragma once

#include <llvm/IR/Function.h>

namespace trefoil::compiler {

/// Guarantees: An atomic minimum or maximum that would change nothing only reads, unless it is
///             sequentially consistent.
/// Why:        Most change nothing, as in a search for shortest paths or in a depth buffer. A write
///             would still take the cache line away from all other cores.
void skipIdleExtremes(llvm::Function &function);

} // namespace trefoil::compiler
