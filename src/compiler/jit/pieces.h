// Cuts a long function into functions of bounded size.
#pragma once

#include <llvm/IR/Function.h>

namespace trefoil::compiler {

/// Needs:      A function without debug information or unreachable blocks.
/// Guarantees: The function calls the pieces that are returned, and they may call each other.
///             A loop that is not long itself stays in one piece.
/// Why:        Combining instructions and allocating registers take quadratic time in a function's
///             size. At run time, each call passes the live values through memory.
llvm::SmallVector<llvm::Function *> cutIntoPieces(llvm::Function &function);

} // namespace trefoil::compiler
