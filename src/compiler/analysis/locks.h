// Work-items that wait for each other without a barrier.
#pragma once

#include <llvm/IR/Function.h>

namespace trefoil::compiler {

/// Whether a loop holds an atomic exchange, or branches on what an atomic operation reads.
/// OpenCL promises such a loop no progress within a sub-group, but programs build locks this way.
/// In lanes, one that spins would keep the lock's owner from going on.
bool mayTakeLocks(llvm::Function &kernel);

struct BackEdge {
  llvm::BasicBlock *latch, *header;
};

/// The loops around those operations, apart from the ones that get on by themselves: they retry
/// a compare-and-swap with the value last seen, or update another address whatever they have read.
/// If there are any, also the loops that branch on a volatile load.
llvm::SmallVector<BackEdge> findWaitingLoops(llvm::Function &kernel);

} // namespace trefoil::compiler
