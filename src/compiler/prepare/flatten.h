// Turns a kernel and all that it calls into one function.
#pragma once

#include "compiler/ir/optimizer.h"
#include "compiler/target/target.h"

namespace trefoil::compiler {

/// Needs:      A function from loadKernelModule.
/// Guarantees: The module is the target's. Only primitives, intrinsics, host functions, the
///             library's out-of-line slow paths and what inlineCalls keeps are still called.
///             Struct arguments are read
///             through plain pointers, and no integer division can trap.
/// Throws CompileError if the result would be unreasonably large.
void flattenKernel(llvm::Function &kernel, const Target &target, Optimizer &optimizer,
                   bool mayKeepCalls);

} // namespace trefoil::compiler
