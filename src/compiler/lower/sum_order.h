#pragma once

#include <llvm/IR/Function.h>

namespace trefoil::compiler {

/// Guarantees: A sum of integers adds its terms in the order in which they are ready. It has as
///             many operations as before, and the same value.
/// Why:        A round of a hash adds the last round's result to terms that were known long before.
///             Sources name it first and LLVM puts constants last, so every addition would wait.
void orderSums(llvm::Function &function);

} // namespace trefoil::compiler
