// What generated code may refer to in the host process.
#pragma once

#include <llvm/ADT/StringMap.h>

namespace trefoil::compiler {

/// Addresses of functions and variables, by the names that generated code uses. A stage that emits
/// references to the host offers a function that adds them to such a table.
using SymbolTable = llvm::StringMap<void *>;

/// Takes the launch's Geometry, a work-item's global id in three numbers, and a line.
inline constexpr llvm::StringLiteral kHostTrapSymbol = "trefoil.trap";
/// Offers the CPU to another thread.
inline constexpr llvm::StringLiteral kHostRestSymbol = "trefoil.rest";

/// The functions that any code may call: these, printf, and what LLVM's code generator needs.
/// Null if `name` is none of them.
void *findHostSymbol(llvm::StringRef name);

} // namespace trefoil::compiler
