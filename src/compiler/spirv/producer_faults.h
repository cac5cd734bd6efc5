// Compilers based on LLVM break some of SPIR-V's rules where the meaning is beyond doubt, and other
// drivers run their modules. Both functions are safe on a module that has not been validated.
#pragma once

#include "compiler/spirv/binary.h"

namespace trefoil::compiler::spirv {

/// Gives valid forms to instructions that LLVM 22's back end gets wrong.
/// Needs a normalized module.
void mendInstructions(Binary &binary);

/// Leaves out what the validator would refuse needlessly. Later steps ignore those parts, or check
/// them in their own way.
Binary partToValidate(Binary binary);

} // namespace trefoil::compiler::spirv
