// The plans that a kernel can have.
#pragma once

#include "compiler/plan/plan.h"
#include "compiler/target/target.h"

namespace trefoil::compiler {

/// Needs:      A specialised kernel. `noLanes`, unless it is Cheapest, says why it must have none.
/// Guarantees: At least one plan, the cheapest by estimate first. All give the same results. They
///             meet each wish that the kernel allows.
std::vector<Plan> listCandidates(llvm::Function &kernel, const Specialization &facts,
                                 const Target &target, const PlanWishes &wishes = {},
                                 Plan::Reason noLanes = Plan::Cheapest);

} // namespace trefoil::compiler
