#pragma once

#include <llvm/IR/Function.h>

namespace trefoil::compiler {

/// Multiplies by powers of two instead of calling the C library for each lane.
void lowerLdexp(llvm::Function &function);

} // namespace trefoil::compiler
