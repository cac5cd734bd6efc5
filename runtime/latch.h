#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <ctime>

namespace trefoil::runtime {

/// A flag that is set once. Unlike std::latch, it has a timed wait, and lets the setter wake the
/// sleepers later, when it holds no lock.
class Latch {
public:
  bool isSet() const { return state_.load(std::memory_order_acquire) == kSet; }
  /// Returns whether the caller must `wake`.
  bool set() { return state_.exchange(kSet, std::memory_order_acq_rel) == kHasSleepers; }
  void wake() { syscall(SYS_futex, &state_, FUTEX_WAKE_PRIVATE, INT32_MAX); }

  /// Sleeps until the flag is set, a signal arrives, or `timeout` has passed.
  void sleep(const timespec &timeout) {
    std::uint32_t expected = kClear;
    state_.compare_exchange_strong(expected, kHasSleepers);
    syscall(SYS_futex, &state_, FUTEX_WAIT_PRIVATE, kHasSleepers, &timeout);
  }

private:
  static constexpr std::uint32_t kClear = 0, kHasSleepers = 1, kSet = 2;
  std::atomic<std::uint32_t> state_ = kClear;
};

} // namespace trefoil::runtime
