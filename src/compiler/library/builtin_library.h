// Finds built-in functions, and links them into a module.
#pragma once

#include <llvm/IR/Module.h>

namespace trefoil::compiler {

/// Whether a program may call this function without defining it.
bool isBuiltin(const llvm::Function &declaration);

/// Whether it has the symbol of a built-in function, but other types. This reads bitcode, so it is
/// for modules whose symbols no compiler of ours has derived from their types.
bool contradictsBuiltin(const llvm::Function &declaration);

/// Defines every built-in function that `module` uses, directly or through another.
/// Throws CompileError.
void linkBuiltins(llvm::Module &module);

} // namespace trefoil::compiler
