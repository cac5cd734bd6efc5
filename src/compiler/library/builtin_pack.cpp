// A pack is the number of index entries, the entries in order of their hashes, then the pieces.
#include "compiler/library/builtin_pack.h"

#include <llvm/Support/Endian.h>
#include <llvm/Support/xxhash.h>

#include <map>
#include <stdexcept>

namespace trefoil::compiler {
namespace {

using Word = llvm::support::ulittle64_t;
using HalfWord = llvm::support::ulittle32_t;

struct IndexEntry {
  Word symbolHash;
  HalfWord offset; ///< From the end of the index.
  HalfWord size;
};

template <typename T> void appendBytes(std::string &bytes, const T &value) {
  bytes.append(reinterpret_cast<const char *>(&value), sizeof value);
}

} // namespace

std::string writePack(llvm::ArrayRef<Piece> pieces) {
  std::map<std::uint64_t, IndexEntry> index;
  std::string contents;
  for (const Piece &piece : pieces) {
    for (const std::string &symbol : piece.symbols) {
      const std::uint64_t hash = llvm::xxh3_64bits(symbol);
      const IndexEntry entry{Word(hash), HalfWord(contents.size()), HalfWord(piece.bitcode.size())};
      if (!index.emplace(hash, entry).second)
        throw std::runtime_error(symbol + " is defined more than once");
    }
    contents += piece.bitcode;
  }
  std::string pack;
  appendBytes(pack, Word(index.size()));
  for (const auto &[hash, entry] : index)
    appendBytes(pack, entry);
  return pack + contents;
}

llvm::StringRef findPiece(llvm::StringRef pack, llvm::StringRef symbol) {
  const llvm::ArrayRef index(reinterpret_cast<const IndexEntry *>(pack.data() + sizeof(Word)),
                             llvm::support::endian::read64le(pack.data()));
  const std::uint64_t hash = llvm::xxh3_64bits(symbol);
  const IndexEntry *entry =
      llvm::partition_point(index, [&](const IndexEntry &each) { return each.symbolHash < hash; });
  if (entry == index.end() || entry->symbolHash != hash) return {};
  return {reinterpret_cast<const char *>(index.end()) + entry->offset, entry->size};
}

} // namespace trefoil::compiler
