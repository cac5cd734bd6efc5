// What the host needs to know about a kernel.
#pragma once

#include "contract/kernel_signature.h"

#include <llvm/IR/Function.h>

namespace trefoil::compiler {

/// Checks the kernel, and reads its signature from Clang's metadata. Throws BuildError.
KernelSignature describeKernel(const llvm::Function &kernel);

/// Only the kind and the size, which need no metadata.
ArgumentSignature describeSlot(const llvm::Argument &argument);

/// Gives each argument its slot. Binaries do not store the layout, so a release may change it.
void layOutArguments(KernelSignature &kernel);

} // namespace trefoil::compiler
