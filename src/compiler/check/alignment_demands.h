// Accesses whose types demand more alignment than their instructions state.
#pragma once

#include <llvm/IR/Function.h>

namespace trefoil::compiler::check {

/// For `*(local float4 *)&tile[i]`, Clang states what it knows from the array's declaration. Code
/// from SPIR-V, which has no source, means what it states. Needs a function as Clang wrote it.
void markCastsOfArrays(llvm::Function &function);

/// The library asks no more of vloada_half4 than of vload_half4. `suffix` is what follows `half` in
/// the name of such a function, whose calls must be inlined.
void markAlignedHalves(llvm::Function &function, llvm::StringRef suffix);

} // namespace trefoil::compiler::check
