// Kernels that generate their code when they are launched.
#pragma once

#include "compiler/driver/toolchain.h"

namespace trefoil::compiler {

/// The kernels of one program. `toolchain` must outlive them.
std::vector<std::shared_ptr<CompiledKernel>>
makeJitKernels(std::vector<KernelSignature> signatures,
               const std::shared_ptr<const ProgramCode> &program, const Toolchain &toolchain);

} // namespace trefoil::compiler
