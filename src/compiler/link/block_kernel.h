#pragma once

#include <llvm/IR/Function.h>

namespace trefoil::compiler {

/// Whether the function takes what the entry of a block does: a literal, and local pointers.
bool hasBlockParameters(const llvm::Function &function);

/// Adds the kernel that runs `entry` as the program's block of that number. It gets a copy of the
/// code, so the calls in that must have their final form.
void addBlockKernel(llvm::Function &entry, unsigned number);

} // namespace trefoil::compiler
