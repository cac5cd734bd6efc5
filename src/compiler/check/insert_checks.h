// Compiles the checks of TREFOIL_CHECK into a kernel. docs/checking.md describes them.
#pragma once

#include "compiler/ir/optimizer.h"
#include "contract/kernel_signature.h"

namespace trefoil::compiler {

/// Needs:      A function from loadKernelModule, which no pass has touched.
/// Guarantees: Each access, image function, barrier and division of the program first tells the
///             launch's observer, and an access out of bounds is left out. The kernel must then run
///             in the application's work-groups, under observeChecks.
/// Why:        The optimiser takes every fault for impossible, so it must come second.
/// Throws CompileError if the result would be unreasonably large.
void insertChecks(llvm::Function &kernel, const KernelSignature &signature, Optimizer &optimizer);

} // namespace trefoil::compiler
