#pragma once

#include "contract/compiler.h"

#include <llvm/Support/FormatVariadic.h>

namespace trefoil::compiler::spirv {

/// Ends the reading of a module. The cause is formatted as by llvm::formatv.
template <typename... Values> [[noreturn]] void refuse(const char *cause, const Values &...values) {
  throw CompileError(llvm::formatv(cause, values...).str());
}

} // namespace trefoil::compiler::spirv
