// Turns the variables of long functions into values.
#pragma once

#include <llvm/IR/Function.h>

namespace trefoil::compiler {

/// Does what LLVM's `mem2reg` does.
///
/// Why: For each variable, LLVM walks all the code that its stores dominate. This walks only the
///      code in which the variable is live.
void promoteVariables(llvm::Function &function);

} // namespace trefoil::compiler
