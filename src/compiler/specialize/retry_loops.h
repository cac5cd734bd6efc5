// Compare-and-swap loops as single operations.
#pragma once

#include "compiler/ir/optimizer.h"

namespace trefoil::compiler {

/// Moves each loop that only repeats a compare-and-swap with the value last seen into a function of
/// its own. Such a loop waits for nobody, and is how programs add floats atomically.
///
/// Needs: Normalised control flow, which it keeps.
/// Why:   Lanes make a call one after the other. In a loop they would spoil each other's attempts.
void outlineRetryLoops(llvm::Function &kernel, Optimizer &optimizer);

} // namespace trefoil::compiler
