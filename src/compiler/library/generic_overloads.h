// The overloads of built-in functions that take generic pointers. The library has none: each is
// made from the one for global pointers when a kernel needs it.
#pragma once

#include <llvm/IR/Function.h>

#include <optional>
#include <string>

namespace trefoil::compiler {

/// The symbol of the overload that has global pointers where `symbol` has generic ones, if it has.
std::optional<std::string> globalOverloadOf(llvm::StringRef symbol);

/// Gives `declaration` the work of `globalOverload`, in whose copy all global pointers are generic.
/// A mere cast of the arguments would tell LLVM that they point into global memory.
void defineGenericOverload(llvm::Function &declaration, llvm::Function &globalOverload);

} // namespace trefoil::compiler
