// Last rewrites, for operations that LLVM's back end would make slow.
#pragma once

#include "compiler/target/target.h"

namespace trefoil::compiler {

/// LLVM 22's InstCombine folds a blend into a masked load by loading again where the blend stands,
/// even past stores. This puts a freeze between the two, which lowerForTarget removes.
void shieldMaskedLoads(llvm::Function &function);

/// Needs code that will not be simplified again, which would undo this.
void lowerForTarget(llvm::Function &function, const Target &target);

} // namespace trefoil::compiler
