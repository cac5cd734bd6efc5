// Cuts a launch into the groups that the runtime hands to threads.
#pragma once

#include "compiler/target/target.h"
#include "compiler/workgroup/entry_point.h"
#include "contract/compiler.h"

namespace trefoil::compiler {

struct CodeLayout {
  Plan plan;
  ScratchNeeds scratch;
};

/// The size of the groups that the runtime hands out if gangs ignore the application's.
Size3 chooseTile(const LaunchRequest &request, const KernelSignature &signature, const Plan &plan);

Dispatch makeDispatch(const LaunchRequest &request, const Size3 &localSize,
                      const CodeLayout &layout, KernelEntry entry, const CpuCosts &costs);

} // namespace trefoil::compiler
