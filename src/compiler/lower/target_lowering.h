// Last rewrites, for operations that LLVM's back end would make slow or wrong.
#pragma once

#include "compiler/target/target.h"

namespace trefoil::compiler {

/// Needs code that will not be simplified again, which would undo this.
void lowerForTarget(llvm::Function &function, const Target &target);

} // namespace trefoil::compiler
