// What the work-items of a group may do between two barriers.
#pragma once

#include <llvm/IR/Function.h>

namespace trefoil::compiler {

/// The instructions that touch memory, in sets that no path leaves without a barrier.
using Interval = llvm::SmallVector<const llvm::Instruction *>;
llvm::SmallVector<Interval> findBarrierIntervals(const llvm::Function &kernel);

} // namespace trefoil::compiler
