// Tells the user how a kernel was compiled.
#pragma once

#include "compiler/analysis/plan.h"
#include "contract/kernel_signature.h"

namespace trefoil::compiler {

/// One line.
std::string explainVariant(const KernelSignature &signature, const Specialization &facts,
                           const Plan &plan);

} // namespace trefoil::compiler
