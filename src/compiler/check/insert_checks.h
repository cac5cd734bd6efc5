// Compiles the checks of TREFOIL_CHECK into a kernel. docs/checking.md describes them.
#pragma once

#include "compiler/analysis/optimizer.h"
#include "contract/kernel_signature.h"

namespace trefoil::compiler {

/// Needs:      A function from loadKernelModule, which no pass has touched.
/// Guarantees: Each access, barrier and division that the program makes first tells the launch's
///             observer, and a bad access is left out. The kernel must then run in the
///             application's work-groups, under observeChecks.
/// Why:        The optimiser takes every fault for impossible, so it must come second.
/// Throws CompileError if the result would be unreasonably large.
void insertChecks(llvm::Function &kernel, const KernelSignature &signature, Optimizer &optimizer);

} // namespace trefoil::compiler
