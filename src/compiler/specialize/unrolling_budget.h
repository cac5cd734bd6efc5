// Bounds the code that unrolling adds unasked.
#pragma once

#include <llvm/IR/Function.h>

namespace trefoil::compiler {

/// LLVM judges each loop alone, and so can make a kernel with hundreds of them twenty times as
/// long. If the sum is too much, this marks the loops that would grow most to stay as they are.
/// It spares those that ask to be unrolled, and those that may free a private array from memory.
///
/// Needs: Loops in simplified form.
void limitUnrolling(llvm::Function &kernel);

} // namespace trefoil::compiler
