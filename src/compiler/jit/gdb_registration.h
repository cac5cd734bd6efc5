// gdb's interface for code that is generated at run time.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <memory>

namespace trefoil::compiler {

/// While this lives, gdb knows the object's symbols and debug information. Hold
/// loadedCodeMutex() to make or destroy one.
class GdbRegistration {
public:
  /// `sections` tells where the object's sections were loaded. Throws CompileError.
  GdbRegistration(llvm::StringRef objectFile, const llvm::StringMap<std::uint64_t> &sections);
  ~GdbRegistration();

private:
  struct Entry;
  std::unique_ptr<Entry> entry;
};

} // namespace trefoil::compiler
