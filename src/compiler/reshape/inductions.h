// Separates what differs between lanes from what changes between iterations.
#pragma once

#include "compiler/analysis/lane_shapes.h"

namespace trefoil::compiler {

/// Rewrites each index or pointer that starts differently in each lane, but moves by uniform steps,
/// as its start plus a uniform counter.
///
/// Needs: Normalised control flow, which it keeps.
/// Why:   Addresses can then be computed in scalar registers, and a barrier need only keep the
///        counter, once for the group.
void splitInductions(llvm::Function &kernel, const Neighbours &lanes);

} // namespace trefoil::compiler
