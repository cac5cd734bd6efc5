// How a work-group is cut into sub-groups. The host's queries and the compiler both ask here.
#pragma once

#include "contract/kernel_signature.h"

namespace trefoil {

/// Sub-groups are runs of this many local linear ids; the last of a group may be shorter.
/// Rows of 4 or 8 work-items are sub-groups: programs written for Intel's devices count on that.
inline std::uint32_t subGroupSizeFor(const KernelSignature &kernel, const Size3 &localSize) {
  const bool hasShortRows = localSize[0] == 4 || localSize[0] == 8;
  return hasShortRows && !kernel.requiresSubGroupSize ? localSize[0] : kernel.subGroupSize;
}

} // namespace trefoil
