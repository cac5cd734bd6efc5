// Where the events of the timeline go. core/trace/timeline.h decides what they are.
#pragma once

#include "core/trace/kernel_times.h"
#include "core/trace/trace_file.h"

#include <mutex>
#include <optional>

namespace trefoil {

/// A stretch of time on a track, in nanoseconds of the profiling clock.
struct Slice {
  std::uint64_t track = 0; ///< The id of a thread, or one from `newTrack`.
  std::uint64_t start = 0, end = 0;
};

/// The process's trace file and summary. Thread-safe. An event for which memory is lacking is lost.
class Trace {
public:
  /// Null unless the settings ask for a timeline.
  static Trace *instance();
  static std::uint64_t threadTrack();

  /// A track that is no thread's.
  std::uint64_t newTrack(std::string_view name) noexcept;
  struct Detail {
    std::string_view name;
    std::uint64_t value = 0;
  };
  void addSlice(const Slice &slice, std::string_view category, std::string_view name,
                std::optional<Detail> detail = {}) noexcept;
  void addArrow(const Slice &from, const Slice &to) noexcept;
  void addLaunch(std::string_view kernel, std::uint64_t elapsed, std::uint64_t onThreads) noexcept;
  void addCodeGeneration(std::string_view kernel, std::uint64_t elapsed) noexcept;
  /// Writes the events out if they have waited for long, or may not get another chance.
  void flushIfDue(std::uint64_t now) noexcept;

private:
  explicit Trace(const std::string &path);
  void locked(auto body) noexcept;
  void nameProcess();
  void write(std::string_view members);
  void atExit() noexcept;
  void inChild() noexcept;

  std::mutex mutex_;
  TraceFile file_;
  KernelTimes kernelTimes_;
  int process_ = 0; ///< 0 until the process has been named in the file.
  std::uint64_t tracks_ = 0, arrows_ = 0;
  std::uint64_t lastFlush_ = 0;
  bool flushesAtOnce_ = false;
};

} // namespace trefoil
