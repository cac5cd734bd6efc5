// Cuts a launch into the groups that the runtime hands to threads.
#pragma once

#include "compiler/launch/pipeline.h"

namespace trefoil::compiler {

/// Without a `localSize`, the groups are tiles that suit the plan.
Dispatch makeDispatch(const LaunchRequest &request, const std::optional<Size3> &localSize,
                      const VariantLayout &layout, KernelEntry entry);

} // namespace trefoil::compiler
