// Keeps a program's variables in memory, where a debugger finds them at any time.
#pragma once

#include <llvm/IR/Module.h>

namespace trefoil::compiler {

/// Needs:      Functions as Clang made them.
/// Guarantees: No pass removes a variable or an access to one, and every jump and call has code
///             on its line.
void pinVariables(llvm::Module &module);

/// Gives memory back to the variables that passes have moved to registers. It holds copies: the
/// kernel only writes them. A variable of which some value was optimised away gets none.
void storeVariableValues(llvm::Function &kernel);

} // namespace trefoil::compiler
