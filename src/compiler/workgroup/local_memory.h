// Memory that a work-group shares.
#pragma once

#include "compiler/reshape/private_memory.h"

namespace trefoil::compiler {

/// Moves the kernel's `local` variables into scratch memory, and gives their layout.
FrameLayout placeLocalVariables(llvm::Function &kernel);

/// A group runs on one thread, so its local atomics can be plain operations.
/// Needs widened code: lanes must already take their turns.
void relaxLocalAtomics(llvm::Function &function);

} // namespace trefoil::compiler
