// Finds out which address space each generic pointer points into.
#pragma once

#include "compiler/ir/optimizer.h"

namespace trefoil::compiler {

/// Needs:      A kernel with its calls inlined and its variables in registers.
/// Guarantees: An access through a pointer that can come from only one named space uses that
///             space. Every `__trefoil_space_of` is a constant, or compares the address with the
///             bounds of the scratch memory. A null pointer is a plain null in every space.
/// Why:        A generic pointer is only an address, so this changes no result. But it may alias
///             everything, and a local atomic through it would need a locked instruction.
void resolveGenericPointers(llvm::Function &kernel, Optimizer &optimizer);

} // namespace trefoil::compiler
