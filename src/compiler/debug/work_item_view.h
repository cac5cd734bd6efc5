// Lets gdb evaluate get_global_id(0) and its relatives, without calling a function.
#pragma once

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/IRBuilder.h>

namespace trefoil::compiler {

/// A variable that every function of the program seems to have.
inline constexpr llvm::StringLiteral kWorkItemVariable = "__work_item";

llvm::DIType *describeWorkItemType(llvm::DIBuilder &describer);

/// Defines a macro for each function that the variable stands for, in all the unit's `files`.
void defineWorkItemMacros(llvm::DICompileUnit &unit, llvm::ArrayRef<llvm::DIFile *> files);

/// Allocates the variable, and fills it for the first work-item of a gang.
llvm::AllocaInst *storeWorkItem(llvm::IRBuilderBase &builder, bool inLanes);

} // namespace trefoil::compiler
