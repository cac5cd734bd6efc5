// Lets gdb evaluate get_global_id(0) and its relatives, without calling a function.
#pragma once

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/IRBuilder.h>

namespace trefoil::compiler {

/// A variable that every function of the program seems to have.
inline constexpr llvm::StringLiteral kWorkItemVariable = "__work_item";

/// Gives the variable's type, and defines a macro in `unit` for each function that it stands for.
llvm::DIType *describeWorkItem(llvm::DIBuilder &describer, llvm::DICompileUnit &unit);

/// Allocates the variable, and fills it for the first work-item of a gang.
llvm::AllocaInst *storeWorkItem(llvm::IRBuilderBase &builder);

} // namespace trefoil::compiler
