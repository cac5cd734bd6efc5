// The built-in library, as builtins/CMakeLists.txt packs it.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace trefoil::compiler {

llvm::StringRef ownPack();
llvm::StringRef libclcPack();

} // namespace trefoil::compiler
