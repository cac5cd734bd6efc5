// The marks that one stage leaves in the IR for a later one.
#pragma once

#include <llvm/IR/Module.h>

namespace trefoil::compiler {

/// Metadata on a program's functions: "file:line:column", for errors that are found later.
inline constexpr llvm::StringLiteral kLocationMetadata = "trefoil.location";

/// Forbids non-uniform groups for the kernels of every program that `module` becomes part of.
void requireUniformGroups(llvm::Module &module);
bool requiresUniformGroups(const llvm::Module &module);

/// The symbol of what a program calls `name`. A program may use any name, also one to which the
/// built-in library or LLVM gives a meaning, such as `fmaf`.
std::string programSymbol(llvm::StringRef name);
/// Whether the program defines it, and not the built-in library.
bool belongsToProgram(const llvm::GlobalValue &value);
/// What the program calls a value that belongs to it.
llvm::StringRef nameInProgram(const llvm::GlobalValue &value);

} // namespace trefoil::compiler
