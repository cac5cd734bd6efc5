#include "runtime/workers.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <optional>
#include <thread>

namespace trefoil::runtime {

struct Workers::Arena {
  explicit Arena(unsigned workers) {
    // TBB leaves one CPU to the application's thread, but flushed work must fill them all while
    // that thread sleeps. The lowest of all limits counts, so ours is set only to raise it.
    constexpr auto kParallelism = tbb::global_control::max_allowed_parallelism;
    if (tbb::global_control::active_value(kParallelism) <= workers)
      raisedLimit.emplace(kParallelism, workers + 1);
    arena.initialize(static_cast<int>(workers), /*reserved_for_masters=*/0);
  }
  std::optional<tbb::global_control> raisedLimit;
  tbb::task_arena arena;
};

Workers::Workers(unsigned count) : count_(count) {}
Workers::~Workers() = default;

bool Workers::summon(void (*job)()) noexcept {
  try {
    if (forked_) {
      std::thread(job).detach();
    } else {
      std::call_once(started_, [&] { arena_ = std::make_unique<Arena>(count_); });
      arena_->arena.enqueue([job] { job(); });
    }
    return true;
  } catch (const std::exception &) {
    return false;
  }
}

} // namespace trefoil::runtime
