// Arithmetic on bytes in 16-bit lanes.
#pragma once

#include "compiler/target/target.h"

namespace trefoil::compiler {

/// Computes in 16 bits what starts from vectors of bytes and provably stays that small.
///
/// Why: C promotes all to `int`, and a register holds twice as many of these.
void narrowArithmetic(llvm::Function &function, const Target &target);

} // namespace trefoil::compiler
