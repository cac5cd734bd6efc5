// Lets values from unwritten local memory pass through private arrays.
#pragma once

#include "compiler/check/pointer_origins.h"
#include "compiler/check/unwritten_values.h"

#include <llvm/ADT/MapVector.h>

namespace trefoil::compiler::check {

/// Keeps a trace beside each element of a small array that is accessed only element by element.
///
/// Why: Tiled kernels gather operands and sums in such arrays, and drop those beyond the edge.
class PrivateTraces {
public:
  /// Adds the loads from these arrays to `traces`, unless there is nothing to follow.
  void addLoads(llvm::Function &kernel, PointerOrigins &origins, Traces &traces);
  /// Needs the traces of all values.
  void addStores(const Traces &traces) const;

  /// Whether this is a store that keeps the trace of its value, and so does not use it.
  bool keepsTrace(llvm::Instruction &instruction) const { return stores.contains(&instruction); }

private:
  llvm::MapVector<llvm::Instruction *, llvm::Value *> stores; ///< And where their traces go.
};

} // namespace trefoil::compiler::check
