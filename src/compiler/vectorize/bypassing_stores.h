// Stores that go straight to memory.
#pragma once

#include "compiler/analysis/outputs.h"
#include "compiler/target/target.h"

namespace trefoil::compiler {

/// Needs:      A gang's function for x86.
/// Guarantees: Where adjacent stores fill whole cache lines of an output, they bypass the caches if
///             they start at a line and `Geometry::bypassesCache` is set. Other threads may then
///             see them late, until `fenceBypassingStores`.
/// Why:        An ordinary store first reads its line from memory, which is a third of the traffic
///             of a large copy. A part of a line would be far slower this way.
void bypassCache(llvm::Function &gang, const Outputs &outputs, const Target &target);

/// Makes the entry point wait for such stores before it returns.
void fenceBypassingStores(llvm::Function &entry);

} // namespace trefoil::compiler
