#include "runtime/workers.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <optional>
#include <thread>

namespace trefoil::runtime {

class Workers::Arena {
public:
  void enqueue(unsigned wanted, void (*job)()) {
    if (!workers_ || *workers_ < wanted) resize(wanted);
    arena_.enqueue([job] { job(); });
  }

private:
  static constexpr auto kParallelism = tbb::global_control::max_allowed_parallelism;

  static unsigned allowedWorkers() { return tbb::global_control::active_value(kParallelism) - 1; }

  void resize(unsigned wanted) {
    // TBB leaves one CPU to the application's thread, but flushed work must fill them all while
    // that thread sleeps. The lowest of all limits counts, so ours is set only to raise it.
    if (!raisedLimit_ && allowedWorkers() < wanted) raisedLimit_.emplace(kParallelism, wanted + 1);
    // The application's own limit holds while it lasts. TBB prints a warning if asked for more.
    const unsigned workers = std::min(wanted, allowedWorkers());
    if (workers_ && workers <= *workers_) return;
    arena_.terminate();
    // Even an arena without workers is lent one for what is enqueued.
    arena_.initialize(std::max<int>(workers, 1), /*reserved_for_masters=*/workers == 0 ? 1 : 0);
    workers_ = workers;
  }

  std::optional<tbb::global_control> raisedLimit_;
  std::optional<unsigned> workers_;
  tbb::task_arena arena_;
};

Workers::Workers(unsigned count) : count_(count), arena_(std::make_unique<Arena>()) {}
Workers::~Workers() = default;

bool Workers::summon(void (*job)()) noexcept {
  try {
    if (forked_) {
      std::thread(job).detach();
    } else {
      const std::lock_guard guard(mutex_);
      arena_->enqueue(count_, job);
    }
    return true;
  } catch (const std::exception &) {
    return false;
  }
}

} // namespace trefoil::runtime
