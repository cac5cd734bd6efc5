#pragma once

#include <pthread.h>
#include <sched.h>

#include <atomic>

namespace trefoil::runtime {

/// For sections of a few dozen instructions. Sleeping on a mutex costs more than a small launch.
class SpinLock {
public:
  void lock() noexcept {
    while (held_.exchange(true, std::memory_order_acquire))
      for (unsigned spins = 0; held_.load(std::memory_order_relaxed); ++spins)
        if (spins > kSpinsBeforeYield) sched_yield();
  }
  void unlock() noexcept { held_.store(false, std::memory_order_release); }

private:
  static constexpr unsigned kSpinsBeforeYield = 2000;
  std::atomic<bool> held_ = false;
};

/// A process-wide lock that fork() takes too, so that a child never inherits it held.
/// Each `Tag` names another lock. They must not be nested.
template <typename Tag> SpinLock &forkSafeLock() {
  static SpinLock lock;
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { lock.lock(); }, [] { lock.unlock(); }, [] { lock.unlock(); });
  return lock;
}

} // namespace trefoil::runtime
