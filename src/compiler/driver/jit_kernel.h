// A kernel that generates its code when it is launched.
#pragma once

#include "compiler/driver/toolchain.h"

namespace trefoil::compiler {

/// `toolchain` must outlive the kernel.
std::shared_ptr<CompiledKernel> makeJitKernel(KernelSignature signature,
                                              std::shared_ptr<const ProgramCode> program,
                                              const Toolchain &toolchain);

} // namespace trefoil::compiler
