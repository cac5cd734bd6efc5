#include "compiler/frontend/include_files.h"

#include "compiler/frontend/opencl_headers.h"
#include "compiler/support/compiler_thread.h"
#include "compiler/support/digest.h"
#include "compiler/support/job_memory.h"
#include "compiler/support/source_limits.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace trefoil::compiler {

namespace {

using namespace llvm;

std::uint8_t typeOf(const ErrorOr<vfs::Status> &status) {
  return static_cast<std::uint8_t>(status ? status->getType() : sys::fs::file_type::status_error);
}

/// A file that has been read already, so that Clang sees the very bytes that were recorded.
struct LoadedFile final : vfs::File {
  LoadedFile(const vfs::Status &facts, std::unique_ptr<MemoryBuffer> text)
      : facts(vfs::Status::copyWithNewSize(facts, text->getBufferSize())), text(std::move(text)) {}

  ErrorOr<vfs::Status> status() override { return facts; }
  ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &name, int64_t, bool,
                                                   bool) override {
    return MemoryBuffer::getMemBufferCopy(text->getBuffer(), name);
  }
  std::error_code close() override { return {}; }

  vfs::Status facts;
  std::unique_ptr<MemoryBuffer> text;
};

/// Closes the file even if memory runs out.
ErrorOr<std::unique_ptr<MemoryBuffer>> readFile(const Twine &path) try {
  const UnwindOnFailure unwinding;
  return MemoryBuffer::getFile(path, false, true, /*IsVolatile=*/true);
} catch (const std::bad_alloc &) {
  return std::errc::not_enough_memory;
}

/// Refuses pipes and devices, which may never end.
ErrorOr<std::unique_ptr<LoadedFile>> loadFile(const Twine &path) {
  const ErrorOr<vfs::Status> status = vfs::getRealFileSystem()->status(path);
  if (!status) return status.getError();
  if (status->isDirectory()) return std::errc::is_a_directory;
  if (!status->isRegularFile()) return std::errc::operation_not_supported;
  if (status->getSize() > kMaxSourceBytes) return std::errc::file_too_large;
  auto text = readFile(path);
  if (text.getError() == std::errc::not_enough_memory) abandonJobForLackOfMemory();
  if (!text) return text.getError();
  return std::make_unique<LoadedFile>(*status, std::move(*text));
}

std::string contentDigest(const ErrorOr<std::unique_ptr<LoadedFile>> &file) {
  return file ? digestOf((*file)->text->getBuffer()) : "";
}

class ObservedDisk final : public vfs::ProxyFileSystem {
public:
  explicit ObservedDisk(DiskObservations &observations)
      : ProxyFileSystem(vfs::getRealFileSystem()), observations(observations) {}

  ErrorOr<vfs::Status> status(const Twine &path) override {
    ErrorOr<vfs::Status> found = ProxyFileSystem::status(path);
    observations.types.emplace_back(path.str(), typeOf(found));
    return found;
  }

  bool exists(const Twine &path) override { return static_cast<bool>(status(path)); }

  ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine &path) override {
    auto file = loadFile(path);
    observations.digests.emplace_back(path.str(), contentDigest(file));
    return file;
  }

  /// LLVM's overlay cannot do without an answer, even if the directory has been removed.
  ErrorOr<std::string> getCurrentWorkingDirectory() const override {
    const ErrorOr<std::string> directory = ProxyFileSystem::getCurrentWorkingDirectory();
    return directory ? *directory : "/<removed>";
  }

  /// The working directory belongs to the application.
  std::error_code setCurrentWorkingDirectory(const Twine &) override { return {}; }

private:
  DiskObservations &observations;
};

} // namespace

bool DiskObservations::stillHold() const {
  for (const auto &[path, type] : types)
    if (typeOf(vfs::getRealFileSystem()->status(path)) != type) return false;
  for (const auto &[path, digest] : digests)
    if (contentDigest(loadFile(path)) != digest) return false;
  return true;
}

IntrusiveRefCntPtr<vfs::FileSystem> makeIncludeFiles(std::span<const EmbeddedHeader> headers,
                                                     bool withIntelSubGroups,
                                                     DiskObservations &observations) {
  auto memory = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  addOpenClHeaders(*memory, withIntelSubGroups);
  // A name such as "../types.h" leads out of the directory, which must exist all the same.
  memory->addFile(kEmbeddedHeaderDirectory, 0, MemoryBuffer::getMemBuffer(""), std::nullopt,
                  std::nullopt, sys::fs::file_type::directory_file);
  // Of two headers with one name, the first stays.
  for (const EmbeddedHeader &header : headers)
    memory->addFileNoOwn(sys::path::is_absolute(header.name)
                             ? header.name
                             : kEmbeddedHeaderDirectory + ('/' + header.name),
                         0, {header.text, "header"});

  auto files =
      makeIntrusiveRefCnt<vfs::OverlayFileSystem>(makeIntrusiveRefCnt<ObservedDisk>(observations));
  files->pushOverlay(memory);
  return files;
}

} // namespace trefoil::compiler
