// An object file, linked into this process.
#pragma once

#include "compiler/jit/host_symbols.h"

#include <memory>

namespace trefoil::compiler {

/// Owns the executable memory, and frees it when destroyed.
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

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace trefoil::compiler
