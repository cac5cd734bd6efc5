#pragma once

#include "compiler/target/target.h"

namespace trefoil::compiler {

/// Makes table look-ups of what LLVM would move through the stack: with registers of 128 bits a
/// lane with a variable number, and with longer ones a shuffle of several registers.
void lowerArmShuffles(llvm::Function &function, const Target &target);

} // namespace trefoil::compiler
