// Tells the user how a kernel was compiled.
#pragma once

#include "compiler/analysis/kernel_traits.h"
#include "compiler/plan/plan.h"
#include "contract/compiler.h"

namespace trefoil::compiler {

/// The plan in one line, and further lines if there is more to know about the variant.
std::string explainVariant(const KernelSignature &signature, const KernelTraits &traits,
                           const Specialization &facts, const Plan &plan, const PlanWishes &wishes,
                           const CompilerSettings &settings);

/// A line for each, with its estimate.
std::string explainCandidates(llvm::ArrayRef<Plan> candidates);

/// `ratio` is that of the challenger's time to the best one's.
std::string explainTrial(const KernelSignature &signature, const Plan &challenger, const Plan &best,
                         double ratio, bool hasWon);
std::string explainSettled(const KernelSignature &signature, const Plan &best);

} // namespace trefoil::compiler
