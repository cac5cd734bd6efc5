#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace trefoil::runtime {

using Owners = std::vector<std::shared_ptr<const void>>;

/// What a task does: independent units that may run in any order, on several threads at once.
/// Whatever can fail is done when the work is made, so running it cannot.
class Work {
public:
  virtual ~Work() = default;
  /// Runs the units [first, end). No two threads have the same `seat` at the same time.
  virtual void run(std::uint64_t first, std::uint64_t end, unsigned seat) noexcept = 0;
  /// Called by one thread when all units have run. Work that has more to do sets `units` and
  /// `unitNanoseconds` anew and returns true; its task finishes after the last stage.
  virtual bool nextStage() noexcept { return false; }

  std::uint64_t units = 1;
  std::uint64_t unitNanoseconds = 0; ///< An estimate, which may be far too low.
  Owners owners;                     ///< Keep the code and memory alive that `run` uses.
  /// Running changes nothing in this object, so it may run many times, even at once.
  bool isRepeatable = true;
  int status = 0; ///< A negative one, after the last stage, fails the task.
};

} // namespace trefoil::runtime
