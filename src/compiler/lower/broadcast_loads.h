#pragma once

#include <llvm/IR/Function.h>

namespace trefoil::compiler {

/// Guarantees: Where a short vector is loaded only to spread its components over the lanes, each
///             component has a load of its own.
/// Why:        A load spreads its value for nothing. From a register, that takes up to two
/// shuffles.
void broadcastFromMemory(llvm::Function &function);

} // namespace trefoil::compiler
