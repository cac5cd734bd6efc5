// Exchanges a kernel's loop with the loop over work-items.
#pragma once

#include "compiler/analysis/lane_shapes.h"

namespace trefoil::compiler {

/// Puts a barrier at the head of each loop that findBreadthFirstLoops names, which makes all
/// work-items finish one iteration before any starts the next. Work-items may leave such a loop at
/// different times: regions are run earliest first, so those wait at their next barrier.
void runLoopsBreadthFirst(llvm::Function &kernel, const Neighbours &lanes);

} // namespace trefoil::compiler
