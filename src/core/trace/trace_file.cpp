#include "core/trace/trace_file.h"

#include "contract/file_size_limit.h"

#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

namespace trefoil {
namespace {

constexpr std::string_view kHead = R"({"displayTimeUnit":"ns","traceEvents":[)";
constexpr std::string_view kTail = "\n]}\n";
constexpr std::size_t kBufferBytes = 64 << 10;

/// The bytes that stand for the two locks.
constexpr off_t kInUse = 0, kAppending = 1;

/// Returns false only if another process is in the way: a file system without locks has no others.
bool lockByte(int descriptor, off_t byte, short type, int command = F_SETLKW) {
  struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
  return TEMP_FAILURE_RETRY(fcntl(descriptor, command, &lock)) == 0 ||
         (errno != EAGAIN && errno != EACCES);
}

bool writeAt(int descriptor, off_t offset, std::initializer_list<std::string_view> parts) {
  for (std::string_view part : parts)
    while (!part.empty()) {
      const ssize_t bytes =
          TEMP_FAILURE_RETRY(pwrite(descriptor, part.data(), part.size(), offset));
      if (bytes <= 0) return false;
      part.remove_prefix(bytes);
      offset += bytes;
    }
  return true;
}

} // namespace

std::string jsonString(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

TraceFile::TraceFile(const std::string &path) {
  std::error_code error; // A child may open it again from another directory.
  path_ = std::filesystem::absolute(path, error);
  if (error) path_ = path;
  unwritten_.reserve(2 * kBufferBytes);
  if (!open(/*mayTruncate=*/true)) giveUp();
}

bool TraceFile::open(bool mayTruncate) noexcept {
  descriptor_ = ::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  struct stat file{};
  if (descriptor_ < 0 || fstat(descriptor_, &file) != 0) return false;
  identity_ = {file.st_dev, file.st_ino};
  if (mayTruncate && lockByte(descriptor_, kInUse, F_WRLCK, F_SETLK) &&
      ftruncate(descriptor_, 0) != 0 && errno != EINVAL) // EINVAL: a device, such as /dev/null.
    return false;
  lockByte(descriptor_, kInUse, F_RDLCK);
  return true;
}

// The application may have closed the descriptor, and have a file of its own under that number.
bool TraceFile::isOpen() const noexcept {
  struct stat file{};
  return fstat(descriptor_, &file) == 0 && identity_ == std::pair(file.st_dev, file.st_ino);
}

void TraceFile::close() noexcept {
  if (isOpen()) ::close(descriptor_);
  descriptor_ = -1;
}

void TraceFile::add(std::string_view event) {
  if (hasFailed_) return;
  unwritten_.reserve(unwritten_.size() + event.size() + 2); // Never half an event.
  unwritten_.append(",\n").append(event);
  if (unwritten_.size() >= kBufferBytes) flush();
}

void TraceFile::flush() noexcept {
  if (hasFailed_ || unwritten_.empty()) return;
  if ((!isOpen() && !open(/*mayTruncate=*/false)) || !append()) giveUp();
  unwritten_.clear();
}

bool TraceFile::append() noexcept {
  const FileSizeSignalBlock block;
  lockByte(descriptor_, kAppending, F_WRLCK);
  struct stat file{};
  if (fstat(descriptor_, &file) != 0) return false;
  const bool isNew = file.st_size < std::ssize(kHead);
  const off_t end = isNew ? 0 : file.st_size - std::ssize(kTail);
  const std::string_view events = std::string_view(unwritten_).substr(isNew ? 1 : 0);
  if (!writeAt(descriptor_, end, {isNew ? kHead : "", events, kTail})) {
    const int cause = errno; // Keep what was there, in case the disk is full.
    if (ftruncate(descriptor_, file.st_size) == 0 && !isNew) writeAt(descriptor_, end, {kTail});
    errno = cause;
    return false;
  }
  lockByte(descriptor_, kAppending, F_UNLCK);
  return true;
}

void TraceFile::giveUp() noexcept {
  std::fprintf(stderr, "Trefoil: cannot write the timeline to %s: %s\n", path_.c_str(),
               std::strerror(errno));
  hasFailed_ = true;
  close();
}

// A child inherits no locks, so it opens the file again when it has something to add.
void TraceFile::forked() noexcept {
  unwritten_.clear();
  close();
}

} // namespace trefoil
