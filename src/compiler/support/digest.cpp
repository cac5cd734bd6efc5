#include "compiler/support/digest.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/Endian.h>

namespace trefoil::compiler {

std::string digestOf(llvm::ArrayRef<llvm::StringRef> parts) {
  llvm::BLAKE3 hasher;
  for (llvm::StringRef part : parts) {
    std::array<std::uint8_t, 8> length;
    llvm::support::endian::write64le(length.data(), part.size());
    hasher.update(length);
    hasher.update(part);
  }
  return llvm::toStringRef(hasher.final<kDigestBytes>()).str();
}

} // namespace trefoil::compiler
