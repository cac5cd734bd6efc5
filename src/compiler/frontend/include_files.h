// The files that a source can include, and a record of those that it did.
#pragma once

#include "contract/compiler.h"

#include <llvm/ADT/IntrusiveRefCntPtr.h>

namespace llvm::vfs {
class FileSystem;
}

namespace trefoil::compiler {

inline constexpr const char *kMainFileName = "<source>";
inline constexpr const char *kEmbeddedHeaderDirectory = "/<opencl>/headers";

/// Everything that a compilation learnt from the disk, by path. Paths where nothing was found
/// count too: a header that appears there would shadow the one that was used.
struct DiskObservations {
  std::vector<std::pair<std::string, std::uint8_t>> types;
  std::vector<std::pair<std::string, std::string>>
      digests; ///< Empty if the file could not be read.

  /// Whether the disk would still give the same answers.
  bool stillHold() const;
};

/// OpenCL C's own headers and `headers`, laid over the disk. The arguments must outlive it.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
makeIncludeFiles(std::span<const EmbeddedHeader> headers, bool withIntelSubGroups,
                 DiskObservations &observations);

} // namespace trefoil::compiler
