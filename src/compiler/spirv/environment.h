// What OpenCL and this device demand of a module, beyond SPIR-V's own rules.
#pragma once

#include "compiler/spirv/binary.h"

namespace trefoil::compiler::spirv {

/// Throws CompileError if the module is for another kind of device.
void requireSuitableModule(const Binary &binary);

} // namespace trefoil::compiler::spirv
