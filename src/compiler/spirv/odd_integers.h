// Integers of odd widths, such as 24 bits. Nobody asks for them, but optimisers make them of
// bit-fields and short copies. The translator and LLVM can handle them, and the validator cannot.
#pragma once

#include "compiler/spirv/binary.h"

namespace trefoil::compiler::spirv {

constexpr bool isOddWidth(std::uint32_t bits) {
  return bits != 8 && bits != 16 && bits != 32 && bits != 64;
}

/// For the validator: gives each such type the width of the words that its constants take, and
/// hides the instructions that would then seem wrong. Safe on a module that has not been validated.
void disguiseOddIntegers(Binary &binary);

} // namespace trefoil::compiler::spirv
