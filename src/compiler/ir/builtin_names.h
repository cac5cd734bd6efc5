// The names of built-in functions, as Clang mangles overloads.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace trefoil::compiler {

/// The name in the source: `sin` for `_Z3sinDv4_f`. A name that is not mangled stays as it is.
llvm::StringRef sourceName(llvm::StringRef symbol);

inline constexpr llvm::StringLiteral kLibclcPrefix = "__libclc_";

/// The symbol that libclc's version has in its pack: `_Z12__libclc_sinf` for `_Z3sinf`.
std::string libclcSymbol(llvm::StringRef symbol);

} // namespace trefoil::compiler
