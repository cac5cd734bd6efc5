// An object file, linked into this process.
#pragma once

#include "compiler/host/host_symbols.h"

#include <memory>

namespace trefoil::compiler {

/// Owns the executable memory, and frees it when destroyed. An object that has debug information
/// is known to gdb for as long.
class LoadedObject {
public:
  /// What the object leaves undefined is looked up in `imports`, then with findHostSymbol. It may
  /// lie at any distance, unless it was declared `dso_local`. Throws CompileError.
  explicit LoadedObject(llvm::StringRef objectFile, const SymbolTable &imports = {});
  ~LoadedObject();

  /// The address of an external definition, or null.
  void *find(llvm::StringRef symbol) const;
  /// All external definitions.
  const SymbolTable &exports() const;

  /// Has perf show the external functions as `name`, and the others as its parts. The memory is
  /// then never freed, since perf could not tell later code at the same address from this.
  void announceToPerf(llvm::StringRef name);

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace trefoil::compiler
