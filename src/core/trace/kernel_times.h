#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace trefoil {

/// The summary that goes with a timeline. All times are in nanoseconds. Not thread-safe.
class KernelTimes {
public:
  /// `onThreads` adds up the time of all threads that took part.
  void addLaunch(std::string_view kernel, std::uint64_t elapsed, std::uint64_t onThreads);
  void addCodeGeneration(std::string_view kernel, std::uint64_t elapsed);
  /// The kernels that took longest come first. Empty if there is none.
  std::string table() const;
  void clear() { rows_.clear(); }

private:
  struct Row {
    std::uint64_t launches = 0, total = 0, longest = 0, onThreads = 0, codeGeneration = 0;
  };

  Row &rowOf(std::string_view kernel);

  std::map<std::string, Row, std::less<>> rows_;
};

} // namespace trefoil
