// The one hash function behind checksums and cache keys.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <string>

namespace trefoil::compiler {

inline constexpr std::size_t kDigestBytes = 32;

/// BLAKE3 over the parts, each preceded by its length as 64 little-endian bits.
std::string digestOf(llvm::ArrayRef<llvm::StringRef> parts);

} // namespace trefoil::compiler
