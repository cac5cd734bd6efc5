// Edits that keep a module's meaning, and are safe on one that has not been validated.
#pragma once

#include "compiler/spirv/binary.h"

namespace trefoil::compiler::spirv {

/// Guarantees: No debug information, decoration group or lifetime marker. Blocks follow their
///             dominators, variables start their function, and a phi names each parent once.
/// Why:        Compilers based on LLVM often break SPIR-V's rules on these, harmlessly, and other
///             drivers run their modules.
void normalize(Binary &binary);

/// Drops the declarations of structured control flow, which kernels need only for loop hints.
void dropMerges(Binary &binary);

/// Makes each phi name a parent once for each of its edges, as LLVM wants.
void repeatPhiParents(Binary &binary);

} // namespace trefoil::compiler::spirv
