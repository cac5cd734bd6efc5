// Keeps Clang's and LLVM's needs away from the application's threads.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

namespace trefoil::compiler {

/// Runs `job` on a large stack and in the default floating-point environment, and waits for it.
/// Rethrows what the job throws. A fatal error inside LLVM becomes a CompileError.
void runOnCompilerThread(llvm::function_ref<void()> job);

} // namespace trefoil::compiler
