// Completes handwritten IR, so that a test needs to spell out only what it is about.
#pragma once

#include "compiler/driver/compilation.h"
#include "stage_tool/step_range.h"

#include <llvm/Support/MemoryBufferRef.h>

namespace trefoil::compiler {

/// Functions need no declaration. Throws CompileError if the IR is not valid.
std::unique_ptr<llvm::Module> parseIr(llvm::MemoryBufferRef text, llvm::LLVMContext &context);

/// Adds the target and the kernels' metadata where the front end would have.
void completeProgram(llvm::Module &module);

/// For a kernel that has been loaded. Its images count as pointers, and its samplers as integers.
KernelSignature signatureOfLoaded(const llvm::Function &kernel);

/// Gives the compilation's kernel the form that the steps before `range` would have left.
void completeKernel(Compilation &compilation, const StepRange &range);

} // namespace trefoil::compiler
