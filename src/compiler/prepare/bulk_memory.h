// Struct copies and array initialisers.
#pragma once

#include <llvm/IR/Function.h>

namespace trefoil::compiler {

/// Replaces each memcpy and memset of a constant size by loads and stores, which run in lanes.
void expandBulkMemory(llvm::Function &kernel);

} // namespace trefoil::compiler
