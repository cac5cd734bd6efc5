// Memory that a work-group shares.
#pragma once

#include "compiler/workgroup/private_memory.h"

namespace trefoil::compiler {

/// Moves the kernel's `local` variables into scratch memory, and gives their layout.
FrameLayout placeLocalVariables(llvm::Function &kernel);

/// Likewise, for `width` groups in the lanes of one gang. The layout holds all their variables, and
/// their `local` arguments take `width` times the usual room.
///
/// Guarantees: Where all uses can be seen, the groups' copies are interleaved, so that an index on
///             which they agree is one vector access.
FrameLayout placeLocalMemoryOfGroups(llvm::Function &kernel, unsigned width);

/// A group runs on one thread, so its local atomics can be plain operations.
/// Needs widened code: lanes must already take their turns.
void relaxLocalAtomics(llvm::Function &function);

} // namespace trefoil::compiler
