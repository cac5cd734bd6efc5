// The only functions of the host process that generated code may call.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace trefoil::compiler {

/// The address of the function, or null if it is not on the list.
void *findHostSymbol(llvm::StringRef name);

} // namespace trefoil::compiler
