// An object file, linked into this process.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <memory>

namespace trefoil::compiler {

/// Owns the executable memory, and frees it when destroyed.
class LoadedObject {
public:
  /// Throws CompileError.
  explicit LoadedObject(llvm::StringRef objectFile);
  ~LoadedObject();

  /// The address of an external definition, or null.
  void *find(llvm::StringRef symbol) const;

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace trefoil::compiler
