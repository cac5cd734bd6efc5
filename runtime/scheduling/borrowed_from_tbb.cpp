// The only file that knows oneTBB.
#include "runtime/scheduling/borrowed_workers.h"

#include "runtime/storage.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <deque>
#include <mutex>

// ThreadSanitizer cannot see that TBB orders a job after the call that has enqueued it.
#ifdef TREFOIL_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#define TREFOIL_NOTE_ORDER(step, address) __tsan_##step(address)
// Nor does it see the locks around TBB's own calls of memset and memmove.
extern "C" const char *__tsan_default_suppressions() { return "called_from_lib:libtbb.so"; }
#else
#define TREFOIL_NOTE_ORDER(step, address)
#endif

namespace trefoil::runtime {
namespace {

/// oneTBB 2022 hangs if an allocation fails while it starts. This throws instead, beforehand.
void requireRoomForTbb() {
  constexpr std::size_t kStartingBytes = 32 << 20;
  const Pages probe(kStartingBytes);
}

/// Some of TBB's workers. One job in an arena wakes all that fit in it, so there are arenas for 1,
/// 2, 4 and so on, which are filled in turn.
class Arena {
public:
  Arena(const WorkerJob &job, unsigned size) : job_(job), size_(size), room_(int(size)) {}

  /// Returns false if it is full, or larger than the application's own limit allows.
  bool wake() {
    if (!isReady_.load() && !prepare()) return false;
    if (!room_.tryDecrement()) return false;
    TREFOIL_NOTE_ORDER(release, this);
    try {
      arena_.enqueue([this] { serve(); });
    } catch (...) {
      room_.add(1);
      throw;
    }
    return true;
  }

private:
  // The driver sets no limit, as the lowest of all counts. TBB prints a warning if asked for more.
  bool prepare() {
    using Control = tbb::global_control;
    const std::lock_guard guard(mutex_);
    if (isReady_.load()) return true;
    if (size_ >= Control::active_value(Control::max_allowed_parallelism)) return false;
    requireRoomForTbb();
    arena_.initialize(int(size_), /*reserved_for_masters=*/0);
    isReady_.store(true);
    return true;
  }

  void serve() {
    TREFOIL_NOTE_ORDER(acquire, this);
    do {
      job_.answerCalls();
      room_.add(1);
    } while (job_.calls.any() && room_.tryDecrement());
  }

  const WorkerJob &job_;
  unsigned size_;
  Shared<int> room_;
  Shared<bool> isReady_;
  std::mutex mutex_;
  tbb::task_arena arena_;
};

} // namespace

struct BorrowedWorkers::Pool {
  std::deque<Arena> arenas;
};

BorrowedWorkers::BorrowedWorkers() = default;
BorrowedWorkers::~BorrowedWorkers() = default;

// TBB has too few workers if there are more seats than CPUs, or if OpenMP has pinned the main
// thread, whose CPUs it counts.
unsigned BorrowedWorkers::reserve(const WorkerJob &job, unsigned wanted) {
  const unsigned borrowed = std::min<unsigned>(wanted, tbb::info::default_concurrency() - 1);
  pool_ = std::make_unique<Pool>();
  for (unsigned size = 1; size <= borrowed; size *= 2)
    pool_->arenas.emplace_back(job, std::min(size, borrowed - (size - 1)));
  return borrowed;
}

bool BorrowedWorkers::wake() { return std::ranges::any_of(pool_->arenas, &Arena::wake); }

} // namespace trefoil::runtime
