// Keeps Clang's and LLVM's needs away from the application's threads.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <exception>

namespace trefoil::compiler {

/// Runs `job` on a large stack and in the default floating-point environment, and waits for it.
/// Rethrows what the job throws. A fatal error inside LLVM becomes a CompileError.
void runOnCompilerThread(llvm::function_ref<void()> job);

/// Ends the current job with an error, from code that LLVM or Clang has called. They are built
/// without exceptions, so nothing is unwound: the job's memory is lost, and it must hold no lock.
[[noreturn]] void abandonJob(std::exception_ptr error);

} // namespace trefoil::compiler
