// Lays sub-groups onto the ids of a launch.
#pragma once

#include "compiler/analysis/specialization.h"

#include <llvm/IR/Function.h>

namespace trefoil::compiler {

/// Needs:      A flattened kernel.
/// Guarantees: The sub-group size is a constant, and the group's slot a local variable. In flat
///             groups all ids come from the linear id; otherwise that comes from the local ids.
///             If a gang holds several sub-groups, no lane operation passes from one to another.
/// Why:        A sub-group may run across the end of a row, and its work-items must share a gang.
void layOutSubGroups(llvm::Function &kernel, const Specialization &facts);

} // namespace trefoil::compiler
