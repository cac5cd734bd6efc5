// `asm` statements without instructions, which programs write to hold the optimiser back.
#pragma once

#include <llvm/IR/Module.h>

namespace trefoil::compiler {

/// Replaces each by what it does: an output takes the value of the input that is tied to it, and a
/// clobber of memory is a fence for the compiler. Other assembly stays.
void lowerEmptyAssembly(llvm::Module &module);

} // namespace trefoil::compiler
