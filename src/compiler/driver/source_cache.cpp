// Which files a source includes is known only after compiling it. So they are not in the key but
// in the entry, which is used only if they are unchanged.
#include "compiler/driver/source_cache.h"

#include "compiler/support/byte_stream.h"

namespace trefoil::compiler {

static void transfer(auto &stream, BuildProduct &product) {
  stream(product.observations.types, product.observations.digests, product.log, product.binary);
}

static std::vector<llvm::StringRef> keyOf(const SourceBuild &build) {
  constexpr std::array kDebugInfoNames = {"plain", "lines", "debug"};
  std::vector<llvm::StringRef> key = {build.kind == ProgramKind::Object ? "compile" : "build",
                                      kDebugInfoNames.at(static_cast<std::size_t>(build.debugInfo)),
                                      build.source, build.options};
  for (const EmbeddedHeader &header : build.headers)
    llvm::append_values(key, header.name, header.text);
  return key;
}

std::optional<BuildProduct> findBuild(const DiskCache &cache, const SourceBuild &build) {
  const std::optional<std::string> entry = cache.find(keyOf(build));
  if (!entry) return std::nullopt;
  BuildProduct product;
  ByteReader reader(*entry);
  reader(product);
  if (!product.observations.stillHold()) return std::nullopt;
  return product;
}

void storeBuild(const DiskCache &cache, const SourceBuild &build, BuildProduct &product) {
  ByteWriter writer;
  writer(product);
  cache.store(keyOf(build), writer.bytes);
}

} // namespace trefoil::compiler
