// Work-items that wait for each other without a barrier.
#pragma once

#include <llvm/IR/Function.h>

namespace trefoil::compiler {

/// Whether a loop holds an atomic exchange, or branches on what an atomic operation reads.
/// OpenCL promises such a loop no progress, but programs build locks this way. In lanes, one that
/// spins would keep the lock's owner from going on.
bool mayTakeLocks(llvm::Function &kernel);

} // namespace trefoil::compiler
