#pragma once

#include "compiler/target/target.h"

namespace trefoil::compiler {

/// Guarantees: An expression with halves, of whose values two would fill all the registers as
///             floats, is computed for a few elements at a time. Its result is the same.
/// Why:        LLVM finishes each operation for all elements before it starts the next, and spills
///             what lies between them. The plan counts a half as two bytes, and cannot foresee
///             that.
void sliceHalfExpressions(llvm::Function &function, const Target &target);

} // namespace trefoil::compiler
