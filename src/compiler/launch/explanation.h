// Tells the user how a kernel was compiled.
#pragma once

#include "compiler/analysis/plan.h"
#include "contract/kernel_signature.h"

namespace trefoil::compiler {

/// The plan in one line, which tools read, and a second line with what else the variant assumes.
std::string explainVariant(const KernelSignature &signature, const Specialization &facts,
                           const Plan &plan);

} // namespace trefoil::compiler
