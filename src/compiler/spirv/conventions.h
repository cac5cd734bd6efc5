#pragma once

#include <llvm/IR/Module.h>

namespace trefoil::compiler::spirv {

/// Settles what the translator leaves open, or writes otherwise than Clang: the target, the
/// attributes of functions and variables, and the freedom of floating-point arithmetic.
void adoptClangConventions(llvm::Module &module, bool unsafeMath);

} // namespace trefoil::compiler::spirv
