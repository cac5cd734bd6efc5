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

  std::uint64_t units = 1;
  std::uint64_t unitNanoseconds = 0; ///< An estimate, which may be far too low.
  Owners owners;                     ///< Keep the code and memory alive that `run` uses.
};

} // namespace trefoil::runtime
