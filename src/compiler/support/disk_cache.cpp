// An entry is one file, named after the digest of its key. It holds a digest of that name and the
// value, then the value. Entries appear by rename, so there are no locks and no partial files.
#include "compiler/support/disk_cache.h"

#include "compiler/support/digest.h"
#include "compiler/support/job_memory.h"
#include "compiler/support/whole_file.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <fcntl.h>
#include <link.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/// The linker's name for this library's own ELF header.
extern "C" [[gnu::visibility("hidden")]] const ElfW(Ehdr) ownElfHeader asm("__ehdr_start");

namespace trefoil::compiler {
namespace {

namespace fs = llvm::sys::fs;

/// Pruning touches only files whose names start so, whatever else the directory holds.
constexpr llvm::StringLiteral kEntryPrefix = "trefoil-entry-";
/// Holds the limit at the last scan of the directory, then a byte for each block stored since.
constexpr const char *kTallyName = "/.trefoil-tally";
constexpr std::uint64_t kDiskBlockBytes = 4096;

/// This library's ELF notes. One of them is the linker's hash of all its contents.
std::string driverBuild() {
  const auto *base = reinterpret_cast<const char *>(&ownElfHeader);
  const auto *segments = reinterpret_cast<const ElfW(Phdr) *>(base + ownElfHeader.e_phoff);
  std::string notes;
  for (const auto &segment : llvm::ArrayRef(segments, ownElfHeader.e_phnum))
    if (segment.p_type == PT_NOTE) notes.append(base + segment.p_offset, segment.p_filesz);
  return notes;
}

std::string entryName(llvm::ArrayRef<llvm::StringRef> key) {
  return kEntryPrefix.str() + llvm::toHex(digestOf({driverBuild(), digestOf(key)}), true);
}

/// Entries hold machine code, so one that another user could have written is never used.
bool isTrusted(const struct stat &status) {
  return S_ISREG(status.st_mode) && status.st_uid == geteuid() &&
         !(status.st_mode & (S_IWGRP | S_IWOTH));
}

std::uint64_t bytesOnDisk(std::uint64_t size) { return llvm::alignTo(size, kDiskBlockBytes); }

/// A write beyond this limit would end the process with a signal.
std::uint64_t largestFileBytes() {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  return limit.rlim_cur;
}

/// Removes the entries that were used longest ago, and what killed writers left behind.
void prune(const std::string &directory, std::uint64_t keepBytes) {
  struct Entry {
    llvm::sys::TimePoint<> lastUse;
    std::uint64_t bytes;
    std::string path;
  };
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator file(directory, error), end; !error && file != end;
       file.increment(error)) {
    if (!llvm::StringRef(file->path()).rsplit('/').second.starts_with(kEntryPrefix)) continue;
    if (auto status = file->status())
      entries.push_back(
          {status->getLastModificationTime(), bytesOnDisk(status->getSize()), file->path()});
  }
  std::ranges::sort(entries, std::greater(), &Entry::lastUse);
  std::uint64_t total = 0;
  for (const Entry &entry : entries) {
    total += entry.bytes;
    if (total > keepBytes) unlink(entry.path.c_str());
  }
}

/// Counts a new entry, and tells whether a scan is due. Appending is atomic, so processes share the
/// count without a lock; what a reset erases of it, the scan that follows finds.
bool isScanDue(const std::string &directory, std::uint64_t entryBytes, std::uint64_t maxBytes) {
  const int file = open((directory + kTallyName).c_str(),
                        O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
  if (file < 0) return true;
  const llvm::scope_exit closeFile([&] { close(file); });
  struct stat status;
  if (fstat(file, &status) != 0 || !isTrusted(status)) return true;

  const std::string blocks(entryBytes / kDiskBlockBytes, '.');
  // Half of the slack is left for the entries that others write meanwhile.
  const std::uint64_t longest =
      std::min(sizeof maxBytes + maxBytes / 8 / kDiskBlockBytes, largestFileBytes() / 2);
  std::uint64_t lastLimit = 0;
  if (pread(file, &lastLimit, sizeof lastLimit, 0) > 0 && lastLimit == maxBytes &&
      status.st_size + blocks.size() <= longest)
    return write(file, blocks.data(), blocks.size()) != std::ssize(blocks);
  if (ftruncate(file, 0) == 0) std::ignore = write(file, &maxBytes, sizeof maxBytes);
  return true;
}

} // namespace

DiskCache::DiskCache(std::string directory, std::uint64_t maxBytes)
    : directory(std::move(directory)), maxBytes(maxBytes) {}

std::optional<std::string> DiskCache::find(llvm::ArrayRef<llvm::StringRef> key) const {
  if (directory.empty()) return std::nullopt;
  const UnwindOnFailure unwinding;
  const std::string name = entryName(key);
  const int file =
      open((directory + '/' + name).c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (file < 0) return std::nullopt;
  const llvm::scope_exit closeFile([&] { close(file); });

  struct stat status;
  if (fstat(file, &status) != 0 || !isTrusted(status)) return std::nullopt;
  const auto size = static_cast<std::uint64_t>(status.st_size);
  if (size < kDigestBytes || size > maxBytes) return std::nullopt;
  std::string entry(size, '\0');
  if (read(file, entry.data(), size) != status.st_size) return std::nullopt;
  if (!entry.starts_with(digestOf({name, llvm::StringRef(entry).drop_front(kDigestBytes)})))
    return std::nullopt;

  futimens(file, nullptr); // Marks the entry as used.
  entry.erase(0, kDigestBytes);
  return entry;
}

void DiskCache::store(llvm::ArrayRef<llvm::StringRef> key, llvm::StringRef value) const {
  // The slack lets the directory grow between scans and still stay below its limit.
  const std::uint64_t keepBytes = maxBytes - maxBytes / 4;
  const std::uint64_t bytes = bytesOnDisk(kDigestBytes + value.size());
  if (directory.empty() || bytes > std::min(keepBytes, largestFileBytes())) return;
  const UnwindOnFailure unwinding;
  if (fs::create_directories(directory, true, fs::owner_all)) return;

  const std::string name = entryName(key);
  std::ignore = writeWholeFile(directory + '/' + name, digestOf({name, value}) + value.str());
  if (isScanDue(directory, bytes, maxBytes)) prune(directory, keepBytes);
}

} // namespace trefoil::compiler
