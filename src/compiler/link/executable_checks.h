// Finds the faults that only a whole program shows.
#pragma once

#include <llvm/IR/Module.h>

namespace trefoil::compiler {

/// The memory that a kernel and the functions it calls declare.
struct MemoryUse {
  std::uint64_t constantBytes = 0;
  std::uint64_t localBytes = 0;
  std::uint64_t privateBytes = 0;
};

/// Adds the bytes of `variable`, and the padding before it.
void addVariable(std::uint64_t &total, const llvm::GlobalVariable &variable);

/// Checks everything that `kernel` reaches for undefined symbols, calls that do not match their
/// definition, recursion and inline assembly. Code is generated only at the first launch, which
/// is too late to report these. Throws BuildError.
MemoryUse checkKernel(const llvm::Function &kernel);

/// Throws a BuildError that points at `function` in the source.
[[noreturn]] void failAt(const llvm::Function &function, const llvm::Twine &cause);

} // namespace trefoil::compiler
