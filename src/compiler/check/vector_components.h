// Accesses to some components of a vector in memory.
#pragma once

#include <llvm/IR/Function.h>

namespace trefoil::compiler::check {

/// Needs:      A function as Clang wrote it.
/// Guarantees: Outside private memory, `v.x` and `v.xy = w` touch only those components, and no
///             access touches the padding of a vector of three.
/// Why:        Clang loads and stores the whole vector, which would look like races and reads of
///             unwritten memory that the source does not have.
void narrowVectorAccesses(llvm::Function &function);

} // namespace trefoil::compiler::check
