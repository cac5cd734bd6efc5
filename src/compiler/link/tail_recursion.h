// Recursion that needs no stack.
#pragma once

#include <llvm/IR/Module.h>

namespace trefoil::compiler {

/// Makes loops of recursive calls that come last in their function, also through other functions,
/// or that only an integer sum, product or bit operation follows. Other recursion stays.
///
/// Why: Kernels are inlined whole.
void eliminateTailRecursion(llvm::Module &module);

} // namespace trefoil::compiler
