// LLVM's passes over the code that the vectorizer has written.
#pragma once

#include "compiler/ir/optimizer.h"

namespace trefoil::compiler {

/// Needs:      The entry point, without debug information.
/// Guarantees: It and the widened math functions are optimised. If it is long, it is cut into
///             pieces first.
void cleanUpEntryPoint(llvm::Function &entry, Optimizer &optimizer);

} // namespace trefoil::compiler
