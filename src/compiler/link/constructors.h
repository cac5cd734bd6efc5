// The objects that C++ for OpenCL constructs at program scope.
#pragma once

#include <llvm/IR/Module.h>

namespace trefoil::compiler {

/// The kernel that one work-item runs at each build. Applications do not see it.
inline constexpr std::string_view kConstructorKernel = "trefoil.construct";

/// Gives a linked program that kernel, if it has constructors. Destructors of these objects are
/// optional in the language, and are dropped.
void gatherConstructors(llvm::Module &module);

} // namespace trefoil::compiler
