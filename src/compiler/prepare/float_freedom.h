// Keeps floating-point results the same in every variant of a kernel.
#pragma once

#include "compiler/ir/optimizer.h"
#include "compiler/target/target.h"

namespace trefoil::compiler {

/// Makes each multiply-add that may be fused either fused or not, as suits the CPU.
///
/// Needs: A function that has not been inlined or optimised.
/// Why:   LLVM would fuse one whose operands are all constants, and not one with two constant
///        factors, whatever the CPU does.
void settleMultiplyAdds(llvm::Function &function, const Target &target);

/// Uses what freedom the build options give (to reassociate, to multiply by reciprocals, to fuse),
/// then takes it away.
///
/// Why: Later stages see different code for different launches. With any freedom left, a result
///      could change when only a size did.
void settleFloatingPoint(llvm::Function &kernel, const Target &target, Optimizer &optimizer);

bool hasFloatingPointFreedom(const llvm::Function &function);

} // namespace trefoil::compiler
