// The functions that Khronos's writer of SPIR-V puts in place of some of LLVM's intrinsics.
#pragma once

#include <llvm/IR/Module.h>

namespace trefoil::compiler::spirv {

/// Whether the writer exports this name from every module that needs it.
bool isWritersHelper(llvm::StringRef name);

/// Needs:      The names that simplifyDeclarations gives.
/// Guarantees: The helpers for funnel shifts and for checked products call their intrinsics.
/// Why:        Their own bodies shift by the whole width for a count of 0, and compare a quotient
///             with the wrong factor.
void restoreIntrinsics(llvm::Module &module);

} // namespace trefoil::compiler::spirv
