#pragma once

#include <llvm/IR/Module.h>

namespace trefoil::compiler::spirv {

/// Gives values that have a stand-in for a handle type the type that Clang uses, and describes
/// such kernel arguments as Clang does.
void restoreHandleTypes(llvm::Module &module);

/// As in "image2d_array_depth".
std::string imageKind(const llvm::TargetExtType &image);

/// The positions of an image type's numbers.
enum ImageParameter : unsigned { kDimension = 0, kDepth = 1, kArrayed = 2, kAccess = 6 };

} // namespace trefoil::compiler::spirv
