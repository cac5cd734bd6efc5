#include "runtime/scheduler.h"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <utility>

namespace trefoil::runtime {
namespace {

/// How long a worker leaves a lone task to the thread that submitted or started it.
constexpr std::uint64_t kGraceNanoseconds = 4'000;
/// How long a worker stands by after the last task started.
constexpr std::uint64_t kLingerNanoseconds = 1'000'000;
/// How long a waiter with nothing to run stays awake.
constexpr std::uint64_t kWakefulNanoseconds = 200'000;
/// Another thread's last chunk tends to end sooner than this, and on a busy machine a yield gives
/// the CPU away for milliseconds.
constexpr std::uint64_t kKeepCpuNanoseconds = 20'000;
/// After this long without a worker, a waiter takes any task.
constexpr timespec kStarvation{.tv_nsec = 250'000'000};
constexpr std::uint64_t kExitPatienceNanoseconds = 1'000'000'000;
/// Kernels keep arrays in scratch memory, but may spill some hundred KB of registers.
constexpr std::size_t kStackBytesToHelp = 1 << 20;
/// Bounds the time that a waiter holds the lock while it looks for a task.
constexpr unsigned kTasksToExamine = 32;

std::atomic<Scheduler *> theScheduler = nullptr;

/// Set while a thread runs a task, so that a callback or native kernel that waits can help too.
thread_local std::optional<unsigned> ownSeat;
thread_local IntrusiveList<Ending, &Ending::links> ownEndings;

Ending *findOwnEnding(auto condition) {
  Ending *ending = ownEndings.front();
  while (ending && !condition(*ending->task))
    ending = ownEndings.after(*ending);
  return ending;
}

void spinUntil(std::uint64_t deadline, auto condition) {
  const std::uint64_t yieldFrom = nowNanoseconds() + kKeepCpuNanoseconds;
  while (!condition()) {
    const std::uint64_t now = nowNanoseconds();
    if (now >= deadline) return;
    if (now >= yieldFrom) sched_yield();
  }
}

} // namespace

/// The scheduler's lock. Releasing it calls in the threads that the new state needs.
class Scheduler::Lock {
public:
  explicit Lock(Scheduler &scheduler, bool acquireNow = true) : scheduler_(scheduler) {
    if (acquireNow) acquire();
  }
  Lock(const Lock &) = delete;
  ~Lock() {
    if (held_) release();
  }

  void acquire() {
    scheduler_.lock_.lock();
    held_ = true;
  }

  void release() {
    unsigned missing = scheduler_.publishDemand();
    scheduler_.standingBy_ += missing;
    scheduler_.lock_.unlock();
    held_ = false;

    if (std::exchange(mustWake_, false)) finished_->finished_.wake();
    finished_.reset();
    while (missing > 0 && scheduler_.workers_.summon([] { theScheduler.load()->serveAsWorker(); }))
      --missing;
    if (missing > 0) {
      const std::lock_guard guard(scheduler_.lock_);
      scheduler_.standingBy_ -= missing;
    }
  }

  /// At most once between `acquire` and `release`.
  void finish(std::shared_ptr<Task> task) {
    scheduler_.graph_.remove(*task);
    mustWake_ = task->finished_.set();
    finished_ = std::move(task);
  }

private:
  Scheduler &scheduler_;
  std::shared_ptr<Task> finished_;
  bool mustWake_ = false;
  bool held_ = false;
};

Scheduler &Scheduler::instance(unsigned threads) {
  static Scheduler &scheduler = *new Scheduler(threads);
  return scheduler;
}

Scheduler::Scheduler(unsigned threads)
    : lock_(forkSafeLock<Scheduler>()), workers_(threads), seatTaken_(threads),
      freeSeats_(threads) {
  currentCpuRank(); // Its first call allocates, which must not happen under the lock.
  theScheduler = this;
  pthread_atfork(nullptr, nullptr, [] { theScheduler.load()->forgetParentsWork(); });
  std::atexit([] { theScheduler.load()->stopWorkers(); });
}

void Scheduler::submit(const std::shared_ptr<Task> &task, TaskGraph::Dependencies dependencies,
                       unsigned threads) {
  Lock lock(*this, /*acquireNow=*/false);
  add(lock, task, dependencies, threads);
}

bool Scheduler::submitAndWait(const std::shared_ptr<Task> &task,
                              TaskGraph::Dependencies dependencies, unsigned threads) {
  Lock lock(*this, /*acquireNow=*/false);
  add(lock, task, dependencies, threads);
  return helpUntilFinished(lock, *task);
}

/// Acquires the lock, once everything is allocated.
void Scheduler::add(Lock &lock, const std::shared_ptr<Task> &task,
                    TaskGraph::Dependencies dependencies, unsigned threads) {
  task->threadLimit_ = std::min(threads, seats());
  if (task->work) task->partition_.divide(*task->work, task->threadLimit_);
  TaskGraph::reserve(*task, dependencies);
  lock.acquire();
  if (!task->stream->unfinished_.front()) task->stream->forkDepth_ = forkDepth_;
  graph_.add(task, dependencies);
}

void Scheduler::beginSignal(Ending &ending, const std::shared_ptr<Task> &task, int status) {
  task->self_ = task;
  ending = {task.get(), status};
  ownEndings.pushBack(ending);
}

void Scheduler::endSignal(Ending &ending) {
  Lock lock(*this, /*acquireNow=*/false);
  finish(lock, ending);
}

bool Scheduler::wait(Task &task) {
  if (task.isFinished()) return !task.hasFailed();
  Lock lock(*this);
  return helpUntilFinished(lock, task);
}

bool Scheduler::isIdle(const Stream &stream) const {
  const std::lock_guard guard(lock_);
  return !stream.unfinished_.front();
}

void Scheduler::drain(const std::shared_ptr<Stream> &stream) {
  std::shared_ptr<Task> last;
  Lock lock(*this);
  Task *newest = stream->unfinished_.back();
  if (!newest) return;
  if (newest->followsStream) {
    last = newest->self_;
  } else {
    last = std::make_shared<Task>();
    last->stream = stream;
    last->followsStream = true;
    graph_.add(last, {});
  }
  helpUntilFinished(lock, *last);
}

// A waiter runs only what it waits for. Anything else might take far longer than its own work, or
// be a native kernel that waits for this thread's next step.
bool Scheduler::helpUntilFinished(Lock &lock, Task &awaited) {
  const bool mayHelp = freeStackBytes() >= kStackBytesToHelp || exiting_;
  bool starved = false, hasSlept = false;
  std::uint64_t sleepAt = 0;
  while (!awaited.isFinished()) {
    if (awaited.stream && awaited.stream->forkDepth_ != forkDepth_) return false;
    // A longer path from a task to the awaited one is not searched for, but shows in time.
    if (Ending *ending = findOwnEnding([&](const Task &task) {
          return (hasSlept && awaited.unmet_ > 0) || TaskGraph::holdsUp(task, awaited);
        })) {
      lock.release();
      finish(lock, *ending);
      continue;
    }
    if (mayHelp && canRun()) {
      if (Task *task = starved || exiting_ ? graph_.ready.front() : findHelpfulTask(awaited)) {
        run(lock, *task, /*asWorker=*/false);
        sleepAt = 0;
        continue;
      }
    }

    const std::uint64_t startsBefore = starts_;
    if (sleepAt == 0) sleepAt = nowNanoseconds() + kWakefulNanoseconds;
    if (nowNanoseconds() < sleepAt) {
      // Standing by spares a worker's wake-up, unless there already is work that we refuse.
      const bool standsBy = mayHelp && !graph_.ready.front();
      standingBy_ += standsBy;
      lock.release();
      spinUntil(sleepAt, [&] {
        return awaited.isFinished() ||
               (standsBy ? demand_ != Demand::None : starts_ != startsBefore);
      });
      lock.acquire();
      standingBy_ -= standsBy;
    } else {
      const bool wasOnOffer = canRun();
      lock.release();
      awaited.finished_.sleep(kStarvation);
      lock.acquire();
      starved = wasOnOffer && starts_ == startsBefore;
      hasSlept = true;
    }
  }
  return !awaited.hasFailed();
}

Task *Scheduler::findHelpfulTask(Task &awaited) const {
  if (graph_.ready.holds(awaited)) return &awaited;
  Task *task = graph_.ready.front();
  for (unsigned examined = 0; task && examined < kTasksToExamine; ++examined) {
    if (TaskGraph::leadsTo(*task, awaited)) return task;
    task = graph_.ready.after(*task);
  }
  return nullptr;
}

void Scheduler::serveAsWorker() {
  for (bool stays = true; stays;) {
    stays = standBy();
    Lock lock(*this);
    --standingBy_;
    while (canRun() && !exiting_) {
      ++runningWorkers_;
      run(lock, *graph_.ready.front(), /*asWorker=*/true);
      --runningWorkers_;
      stays = true;
    }
    // With nothing running, the application's thread is about to need a CPU.
    if (freeSeats_ == seats() && standingBy_ > 0 && standingBy_ + 1 >= seats()) stays = false;
    standingBy_ += stays;
  }
}

/// Returns true when there seems to be a task to take, and false when the graph has gone quiet.
bool Scheduler::standBy() const {
  std::uint64_t starts = starts_;
  std::uint64_t lastStart = nowNanoseconds();
  std::uint64_t offeredSince = lastStart;
  while (!exiting_) {
    const Demand demand = demand_;
    if (demand == Demand::Now) return true;
    const std::uint64_t now = nowNanoseconds();
    if (starts != starts_) {
      starts = starts_;
      lastStart = offeredSince = now;
    } else if (demand == Demand::None) {
      offeredSince = now;
      if (now - lastStart > kLingerNanoseconds) return false;
    } else if (now - offeredSince > kGraceNanoseconds) {
      return true;
    }
    sched_yield();
  }
  return false;
}

bool Scheduler::canRun() const { return graph_.ready.front() && (freeSeats_ > 0 || ownSeat); }

/// Prefers the seat of the current CPU, which ties a seat's home range and scratch to one cache.
unsigned Scheduler::takeSeat() {
  unsigned seat = currentCpuRank() % seats();
  while (seatTaken_[seat])
    seat = (seat + 1) % seats();
  seatTaken_[seat] = true;
  --freeSeats_;
  return seat;
}

/// Takes part in a ready task. The last thread to leave it ends the stage.
void Scheduler::run(Lock &lock, Task &task, bool asWorker) {
  if (!std::exchange(task.hasBegun_, true) && task.work && !task.hasFailed() &&
      task.work->isOutdated())
    return renewWork(lock, task);
  const bool nested = ownSeat.has_value();
  if (!nested) ownSeat = takeSeat();
  const unsigned seat = *ownSeat;
  const bool alone = task.hasFailed() || task.partition_.threads() == 1;
  if (++task.runners_ == task.partition_.threads() || alone) graph_.ready.remove(task);
  starts_.store(starts_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  lock.release();

  const bool fullyClaimed = task.hasFailed() || runChunks(task, seat, asWorker && !alone);
  bool last = true;
  if (!alone) {
    lock.acquire();
    task.fullyClaimed_ |= fullyClaimed;
    if (task.fullyClaimed_ && graph_.ready.holds(task)) graph_.ready.remove(task);
    if (!task.fullyClaimed_ && !graph_.ready.holds(task)) graph_.ready.pushBack(task);
    last = --task.runners_ == 0 && task.fullyClaimed_;
    if (last) lock.release();
  }

  if (last) endStage(lock, task);
  if (!nested) {
    ownSeat.reset();
    seatTaken_[seat] = false;
    ++freeSeats_;
  }
}

/// Lets a task that has not begun take code that was compiled while it waited.
void Scheduler::renewWork(Lock &lock, Task &task) {
  graph_.ready.remove(task);
  lock.release();
  if (std::unique_ptr<Work> better = task.work->renewed()) {
    task.work = std::move(better);
    task.partition_.divide(*task.work, task.threadLimit_);
  }
  lock.acquire();
  graph_.ready.pushBack(task);
}

/// Makes the task ready for its next stage, or finishes it. Acquires the lock.
void Scheduler::endStage(Lock &lock, Task &task) {
  const bool hasRun = task.work && !task.hasFailed();
  if (hasRun && task.work->nextStage()) {
    if (task.observer) task.observer->stageEnded();
    task.partition_.divide(*task.work, task.threadLimit_);
    lock.acquire();
    task.runners_ = 0;
    task.fullyClaimed_ = false;
    graph_.ready.pushBack(task);
    return;
  }
  if (task.observer) task.observer->workEnded();
  Ending ending{&task, hasRun ? task.work->status : 0};
  ownEndings.pushBack(ending);
  std::exchange(task.work, nullptr).reset();
  finish(lock, ending);
}

/// Acquires the lock. Any callback may have finished the task, which may then be gone.
void Scheduler::finish(Lock &lock, Ending &ending) {
  if (Task *task = ending.task; task && task->observer)
    std::exchange(task->observer, nullptr)->finished(task->hasFailed(), ending.status);
  lock.acquire();
  Task *task = std::exchange(ending.task, nullptr);
  if (!task) return;
  ownEndings.remove(ending);
  if (ending.status < 0) graph_.fail(*task);
  lock.finish(std::move(task->self_));
}

/// Returns false if a worker has left chunks behind because the process is exiting.
bool Scheduler::runChunks(Task &task, unsigned seat, bool asWorker) const {
  if (task.observer) task.observer->started();
  Partition::Cursor cursor{.seat = seat};
  while (const Partition::Chunk chunk = task.partition_.claim(cursor)) {
    task.work->run(chunk.first, chunk.end, seat);
    if (asWorker && exiting_.load(std::memory_order_relaxed)) return false;
  }
  return true;
}

/// Tells the threads that stand by what is ready, and returns how many more are needed.
unsigned Scheduler::publishDemand() {
  unsigned wanted = 0;
  bool urgent = false;
  for (Task *task = graph_.ready.front(); task && wanted <= freeSeats_;
       task = graph_.ready.after(*task)) {
    // A second runner proves that the work is larger than its estimate.
    const bool spreads = task->runners_ > (task->partition_.isLarge() ? 0 : 1);
    wanted += spreads ? task->partition_.threads() - task->runners_ : 1;
    urgent |= spreads || wanted > 1;
  }
  wanted = std::min(wanted, freeSeats_);

  const Demand demand = wanted == 0 ? Demand::None : urgent ? Demand::Now : Demand::IfOverdue;
  if (demand != demand_.load(std::memory_order_relaxed))
    demand_.store(demand, std::memory_order_relaxed);
  return wanted > standingBy_ && !exiting_ ? wanted - standingBy_ : 0;
}

// The application is about to destroy what its kernels and callbacks use. Its exit handlers can
// still wait for commands, which then run on the waiting thread.
void Scheduler::stopWorkers() {
  {
    const Lock lock(*this);
    exiting_ = true;
  }
  if (ownSeat) return; // Called by a callback or a native kernel.
  const std::uint64_t deadline = nowNanoseconds() + kExitPatienceNanoseconds;
  while (runningWorkers_ > 0 && nowNanoseconds() < deadline)
    usleep(100);
}

// The threads that ran the parent's tasks do not exist here, so those tasks will never finish.
void Scheduler::forgetParentsWork() {
  ++forkDepth_;
  workers_.forked();
  while (Task *task = graph_.ready.front())
    graph_.ready.remove(*task);
  std::fill(seatTaken_.begin(), seatTaken_.end(), false);
  if (ownSeat) seatTaken_[*ownSeat] = true;
  freeSeats_ = seats() - ownSeat.has_value();
  standingBy_ = 0;
  runningWorkers_ = 0;
  demand_ = Demand::None;
}

} // namespace trefoil::runtime
