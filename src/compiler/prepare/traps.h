// `__builtin_trap()` and its relatives.
#pragma once

#include <llvm/IR/Function.h>

namespace trefoil::compiler {

/// Also once `endWorkItemsAtTraps` has run.
bool isTrap(const llvm::Instruction &instruction);

/// Needs:      A flattened kernel.
/// Guarantees: A work-item that reaches a trap tells the host its id, and returns.
/// Why:        The CPU's own trap would end the process, and LLVM drops the stores before one.
void endWorkItemsAtTraps(llvm::Function &kernel);

} // namespace trefoil::compiler
