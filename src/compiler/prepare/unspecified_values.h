// Results that OpenCL leaves open.
#pragma once

#include <llvm/IR/Function.h>

namespace trefoil::compiler {

/// Gives one value to each of these: a division by zero; a conversion, shift or vector subscript
/// that is out of range; the leading zeros of 0; the lesser of two zeros; and the fourth component
/// of a 3-vector.
///
/// Why: OpenCL lets a kernel go on with those. To LLVM most are poison or worse, and it would drop
///      the code that uses them. It would also fold them to other values than the CPU computes, so
///      that a result changed when an argument became a constant.
void defineUnspecifiedValues(llvm::Function &function);

} // namespace trefoil::compiler
