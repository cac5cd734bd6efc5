// The addresses of a gather or scatter that is made of single accesses.
#pragma once

#include "compiler/target/target.h"

namespace trefoil::compiler {

/// Where all lanes of a vector become offsets of addresses, stores it and loads them one by one.
///
/// Why: Such a load is one operation that also extends the sign. Extracting a lane takes three.
void spillOffsets(llvm::Function &function, const Target &target);

} // namespace trefoil::compiler
