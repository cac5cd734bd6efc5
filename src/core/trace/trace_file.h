// A file in Chrome's trace format, which several processes can write at once.
#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <utility>

namespace trefoil {

/// Any bytes as a JSON string, with its quotes.
std::string jsonString(std::string_view text);

/// The file is valid JSON after every flush. Each writer holds a shared lock on its first byte,
/// and one that finds no other starts the file afresh. Not thread-safe.
class TraceFile {
public:
  /// A file that cannot be written is named on stderr, and its events are dropped.
  explicit TraceFile(const std::string &path);

  /// `event` is a JSON object.
  void add(std::string_view event);
  void flush() noexcept;
  /// In a forked child: leaves the unwritten events and the descriptor to the parent.
  void forked() noexcept;

private:
  bool open(bool mayTruncate) noexcept;
  bool isOpen() const noexcept;
  void close() noexcept;
  bool append() noexcept;
  void giveUp() noexcept;

  std::string path_;
  std::string unwritten_;
  int descriptor_ = -1;
  std::pair<dev_t, ino_t> identity_;
  bool hasFailed_ = false;
};

} // namespace trefoil
