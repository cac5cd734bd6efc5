#include "runtime/run_now.h"

namespace trefoil::runtime {
namespace {

/// Less than this does not repay waking a worker.
constexpr std::uint64_t kSharedNanoseconds = 50'000;

/// Outlives the call: a helper that comes late finds nothing to claim, and never sees the work.
class SharedRun {
public:
  SharedRun(Work &work, unsigned threads) : work_(work), unitsLeft_(work.units) {
    partition_.divide(work, threads);
  }

  void takePart(unsigned seat) {
    Partition::Cursor cursor{.seat = seat};
    while (const Partition::Chunk chunk = partition_.claim(cursor)) {
      work_.run(chunk.first, chunk.end, seat);
      unitsLeft_ -= chunk.end - chunk.first;
    }
  }

  void awaitLastChunks() const {
    while (unitsLeft_ > 0)
      sched_yield();
  }

private:
  Work &work_;
  Partition partition_;
  std::atomic<std::uint64_t> unitsLeft_;
};

class Helpers final : public Work {
public:
  Helpers(std::shared_ptr<SharedRun> shared, unsigned count) : shared_(std::move(shared)) {
    units = count;
    unitNanoseconds = kSharedNanoseconds;
  }

private:
  void run(std::uint64_t, std::uint64_t, unsigned seat) noexcept override {
    shared_->takePart(seat);
  }

  std::shared_ptr<SharedRun> shared_;
};

} // namespace

void runNow(Work &work, Scheduler &scheduler) {
  const unsigned helpers = scheduler.seats() - 1;
  if (helpers == 0 || work.units * work.unitNanoseconds < kSharedNanoseconds) {
    work.run(0, work.units, /*seat=*/0);
    return;
  }
  const auto shared = std::make_shared<SharedRun>(work, scheduler.seats());
  const auto task = std::make_shared<Task>();
  task->work = std::make_unique<Helpers>(shared, helpers);
  task->stream = std::make_shared<Stream>();
  scheduler.submit(task, {}, helpers);
  shared->takePart(currentCpuRank());
  shared->awaitLastChunks();
}

} // namespace trefoil::runtime
