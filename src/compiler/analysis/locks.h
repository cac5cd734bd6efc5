// Work-items that wait for each other without a barrier.
#pragma once

#include <llvm/IR/Function.h>

#include <vector>

namespace trefoil::compiler {

/// Whether a loop holds an atomic exchange, branches on what an atomic operation reads, or only
/// watches a volatile variable. Loops that end by themselves are exempt.
/// OpenCL promises such a loop no progress within a sub-group, but programs build locks this way.
/// In lanes, one that spins would keep the lock's owner from going on.
bool mayTakeLocks(llvm::Function &kernel);

/// The blocks, header first, of each loop that only repeats a compare-and-swap with the value last
/// seen until it succeeds. Such a loop waits for nobody, and is how programs add floats atomically.
std::vector<std::vector<llvm::BasicBlock *>> findRetryLoops(llvm::Function &kernel);

/// Starts the name of a function that holds such a loop.
inline constexpr llvm::StringLiteral kRetryLoopName = "retry_loop";

struct BackEdge {
  llvm::BasicBlock *latch, *header;
};

/// The loops that may take locks, apart from the ones that get on by themselves: they retry
/// a compare-and-swap with the value last seen, or update another address whatever they have read.
/// If there are any, also the loops that branch on a volatile load.
llvm::SmallVector<BackEdge> findWaitingLoops(llvm::Function &kernel);

} // namespace trefoil::compiler
