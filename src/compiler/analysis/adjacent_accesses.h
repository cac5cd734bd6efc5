// Finds the scalar accesses of a work-item that could be one vector access.
#pragma once

#include "compiler/analysis/loop_walks.h"

namespace trefoil::compiler {

/// Loads, or stores, of one block and type, in the order of their addresses. Nothing between them
/// in the block interferes.
using AccessRun = llvm::SmallVector<llvm::Instruction *>;

/// The runs of two or more accesses that `mayJoin` accepts.
llvm::SmallVector<AccessRun>
findAdjacentRuns(llvm::Function &kernel,
                 llvm::function_ref<bool(const llvm::Instruction &)> mayJoin);

inline constexpr unsigned kRowWalkUnrolling = 4;

/// The accesses that move on by one element in each round, and so become runs if `loop` is
/// unrolled. None if it is unfit for that.
llvm::SmallVector<llvm::Instruction *> findRowWalks(const llvm::Loop &loop, LoopWalks &walks);

/// Of a load or a store.
std::int64_t bytesOf(const llvm::Instruction &access);

} // namespace trefoil::compiler
