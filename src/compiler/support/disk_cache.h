// The kernel cache: a bounded store of byte strings that processes share.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <optional>
#include <string>

namespace trefoil::compiler {

/// Never fails: a damaged entry is a miss, and an unusable directory stores nothing.
class DiskCache {
public:
  /// An empty `directory` disables the cache.
  DiskCache(std::string directory, std::uint64_t maxBytes);

  /// The parts of a key must hold all that the value depends on, except the driver's build,
  /// which the cache adds.
  std::optional<std::string> find(llvm::ArrayRef<llvm::StringRef> key) const;
  void store(llvm::ArrayRef<llvm::StringRef> key, llvm::StringRef value) const;

private:
  std::string directory;
  std::uint64_t maxBytes;
};

} // namespace trefoil::compiler
