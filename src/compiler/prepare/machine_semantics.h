// What OpenCL C leaves undefined, but every processor does alike.
#pragma once

#include <llvm/IR/Function.h>

namespace trefoil::compiler {

/// Guarantees: Integer arithmetic wraps, and an access that is not atomic may have any alignment.
/// Why:        Kernels are debugged on GPUs, where hashes overflow `int` and pointers are cast to
///             wider types. Later passes prove again what they can from the launch's facts.
void adoptMachineSemantics(llvm::Function &function);

} // namespace trefoil::compiler
