// A plain `int *` is private in OpenCL C 1.x and generic later, and such objects may be linked.
#pragma once

#include <llvm/IR/Module.h>

namespace trefoil::compiler {

/// Adds casts to the calls that differ from their function only in this. A call that visibly
/// passes global or local memory for a private pointer stays as it is, and so stays an error.
void reconcilePlainPointers(llvm::Module &module);

} // namespace trefoil::compiler
