#pragma once

namespace trefoil::compiler {

/// As Clang's spir64 target numbers them.
enum AddressSpace : unsigned { kPrivate = 0, kGlobal = 1, kConstant = 2, kLocal = 3, kGeneric = 4 };

} // namespace trefoil::compiler
