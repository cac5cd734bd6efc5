// Results that OpenCL leaves open.
#pragma once

#include <llvm/IR/Function.h>

namespace trefoil::compiler {

/// Gives some ordinary value to a division by zero, a conversion that is out of range, and the
/// fourth component of a 3-vector.
///
/// Why: OpenCL lets a kernel go on with those. To LLVM they are poison or worse, and it would drop
///      the code that uses them.
void defineUnspecifiedValues(llvm::Function &function);

} // namespace trefoil::compiler
