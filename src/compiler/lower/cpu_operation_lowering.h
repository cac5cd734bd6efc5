#pragma once

#include "compiler/target/target.h"

namespace trefoil::compiler {

/// Replaces the operations of ir/cpu_operations.h with the intrinsics of the CPU's instructions.
void lowerCpuOperations(llvm::Function &function, const Target &target);

} // namespace trefoil::compiler
