// Queues, events and reservations, which OpenCL C treats as values and LLVM as opaque.
#pragma once

#include <llvm/IR/Module.h>

namespace trefoil::compiler {

/// Guarantees: Handles are compared and converted only by way of memory, and a struct that holds
///             one is allocated and addressed as bytes.
/// Why:        Clang emits comparisons and casts that LLVM forbids on opaque types, and
///             lowerHandleTypes does not look into structs, such as a block's captures.
void mendHandles(llvm::Module &module);

} // namespace trefoil::compiler
