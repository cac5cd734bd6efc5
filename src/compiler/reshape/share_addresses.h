// Turns index arithmetic into displacements.
#pragma once

#include <llvm/IR/Function.h>

namespace trefoil::compiler {

/// Where an access lies at a constant distance from one that the work-item has already made,
/// derives its address from that one's.
///
/// Why: LLVM must assume that a 32-bit index may wrap between `i` and `i + 1`, and computes and
///      extends each. For near accesses we know that it does not.
void shareAddresses(llvm::Function &kernel, bool smallBuffers);

} // namespace trefoil::compiler
