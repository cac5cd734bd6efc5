// Finds all that a value from local memory can reach without being used.
#pragma once

#include "compiler/check/pointer_origins.h"

#include <llvm/ADT/SmallPtrSet.h>

namespace trefoil::compiler::check {

struct SpoilableValues {
  llvm::SmallPtrSet<const llvm::Value *, 32> values;
  /// The pointers into the private variables that such values may be kept in. Each is known to
  /// lead to just one variable, and nothing else leads there.
  llvm::SmallPtrSet<const llvm::Value *, 16> privatePointers;
  /// The branches on such values that only choose among other values, as `?:` does, and the blocks
  /// whose phis hold the outcome.
  llvm::DenseMap<const llvm::Instruction *, llvm::BasicBlock *> choices;
};

/// Needs a kernel that does not call the host yet.
SpoilableValues findSpoilableValues(llvm::Function &kernel, PointerOrigins &origins);

/// Whether it may lead to local memory.
bool mayBeLocal(const llvm::Value *pointer);

} // namespace trefoil::compiler::check
