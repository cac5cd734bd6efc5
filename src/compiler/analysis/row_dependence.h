// What differs between work-items that are neighbours in one dimension.
#pragma once

#include "compiler/analysis/control_tree.h"

namespace trefoil::compiler {

/// Assumes that the rows agree on every branch, which the jammed kernel tests.
class RowDependence {
public:
  RowDependence(llvm::Function &kernel, unsigned dimension);

  /// True for all that has side effects, too.
  bool differs(const llvm::Value *value) const { return differing.contains(value); }

  /// Whether every branch on which rows might disagree comes early enough to start over.
  bool allowsJamming() const { return canJam; }

private:
  llvm::SmallPtrSet<const llvm::Value *, 32> differing;
  bool canJam = true;
};

} // namespace trefoil::compiler
