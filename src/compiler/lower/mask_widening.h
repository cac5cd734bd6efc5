#pragma once

#include "compiler/target/target.h"

#include <llvm/ADT/SmallPtrSet.h>

namespace trefoil::compiler {

inline bool isMask(const llvm::Value &value) {
  return value.getType()->isVectorTy() && value.getType()->isIntOrIntVectorTy(1);
}

/// Vectors in which each lane has all ones or all zeros.
using WideMasks = llvm::SmallPtrSet<llvm::Value *, 16>;

/// Guarantees: Masks are combined, and cross blocks, only as the vectors that it returns. Each use
///             tests their signs anew.
/// Why:        Without mask registers, a comparison gives such lanes, and blends want them. LLVM
///             packs a vector of i1 into smaller lanes wherever it crosses blocks.
WideMasks widenMasks(llvm::Function &function, const Target &target);

} // namespace trefoil::compiler
