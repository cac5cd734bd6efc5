#pragma once

#include "compiler/spirv/binary.h"

namespace trefoil::compiler::spirv {

/// Reduces entry points, names and decorations to what the translator reads correctly.
///
/// Needs:      A valid module, normalized.
/// Guarantees: No two functions share a name, and only those with linkage or an entry point have
///             one that a program could know. No hint is left that could change a result.
/// Why:        The translator ends on decorations that it does not know, and takes names, which
///             should mean nothing, for the identity of a function.
void simplifyDeclarations(Binary &binary);

} // namespace trefoil::compiler::spirv
