// Compare-and-swap loops as single operations.
#pragma once

#include "compiler/analysis/optimizer.h"

namespace trefoil::compiler {

/// Moves each loop that retries a compare-and-swap into a function of its own.
///
/// Needs: Normalised control flow, which it keeps.
/// Why:   Lanes make a call one after the other. In a loop they would spoil each other's attempts,
///        and the loop could not be told from a lock, which costs the whole kernel its lanes.
void outlineRetryLoops(llvm::Function &kernel, Optimizer &optimizer);

} // namespace trefoil::compiler
