// Keeps floating-point results the same in every variant of a kernel.
#pragma once

#include "compiler/analysis/optimizer.h"
#include "compiler/analysis/target.h"

namespace trefoil::compiler {

/// Uses what freedom the build options give (to reassociate, to multiply by reciprocals, to fuse),
/// then takes it away.
///
/// Why: Later stages see different code for different launches. With any freedom left, a result
///      could change when only a size did.
void settleFloatingPoint(llvm::Function &kernel, const Target &target, Optimizer &optimizer);

bool hasFloatingPointFreedom(const llvm::Function &function);

} // namespace trefoil::compiler
