// Tells the user how a kernel was compiled.
#pragma once

#include "compiler/analysis/kernel_traits.h"
#include "compiler/plan/plan.h"
#include "contract/compiler.h"

namespace trefoil::compiler {

/// The plan in one line, and a second line if there is more to know about the variant.
std::string explainVariant(const KernelSignature &signature, const KernelTraits &traits,
                           const Specialization &facts, const Plan &plan,
                           const CompilerSettings &settings);

} // namespace trefoil::compiler
