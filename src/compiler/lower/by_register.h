#pragma once

#include "compiler/target/target.h"

#include <llvm/IR/IRBuilder.h>

namespace trefoil::compiler {

/// Applies an element-wise instruction, which takes whole registers of 128 bits or more, to scalars
/// or to vectors of any length. `emit` gets one register of each operand, and gives as many
/// elements as that has.
llvm::Value *applyByRegister(llvm::IRBuilderBase &builder, llvm::ArrayRef<llvm::Value *> operands,
                             const Target &target,
                             llvm::function_ref<llvm::Value *(llvm::ArrayRef<llvm::Value *>)> emit);

} // namespace trefoil::compiler
