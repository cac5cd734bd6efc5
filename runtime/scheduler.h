#pragma once

#include "runtime/spin_lock.h"
#include "runtime/task_graph.h"
#include "runtime/workers.h"

namespace trefoil::runtime {

/// A task that is over, but stays unfinished while its thread calls the application back. If that
/// thread waits for something that the task holds up, the task finishes early.
struct Ending {
  Task *task = nullptr; ///< Null once it has finished.
  int status = 0;       ///< A negative one starts a failure.
  ListLinks<Ending> links;
};

/// Runs the task graph on workers and on the threads that wait for it. docs/runtime.md explains
/// the policy. There is one per process, and it is never destroyed.
class Scheduler {
public:
  /// Creates the scheduler at the first call, with room for `threads` running threads.
  static Scheduler &instance(unsigned threads);

  /// Adds a task, of which at most `threads` threads will run units at once.
  void submit(const std::shared_ptr<Task> &task, TaskGraph::Dependencies dependencies,
              unsigned threads);
  /// The same as `submit` and `wait`, but wakes no worker for what the caller can do at once.
  bool submitAndWait(const std::shared_ptr<Task> &task, TaskGraph::Dependencies dependencies,
                     unsigned threads);
  /// These finish a task that is never submitted, and stands for something outside the graph. One
  /// thread calls both, and keeps `ending` in place meanwhile.
  static void beginSignal(Ending &ending, const std::shared_ptr<Task> &task, int status);
  void endSignal(Ending &ending);
  /// Returns whether the task has succeeded.
  bool wait(Task &task);
  /// Whether every task submitted to the stream so far has finished.
  bool isIdle(const Stream &stream) const;
  /// Waits for every task submitted to the stream so far.
  void drain(const std::shared_ptr<Stream> &stream);

  unsigned seats() const { return seatTaken_.size(); }

private:
  class Lock;

  /// What the ready tasks ask of a thread that stands by.
  enum class Demand : std::uint8_t {
    None,
    IfOverdue, ///< One task that its submitter may be about to run, or that may be about to end.
    Now,
  };

  explicit Scheduler(unsigned threads);

  void add(Lock &lock, const std::shared_ptr<Task> &task, TaskGraph::Dependencies dependencies,
           unsigned threads);
  bool helpUntilFinished(Lock &lock, Task &awaited);
  Task *findHelpfulTask(Task &awaited) const;
  void serveAsWorker();
  bool standBy() const;

  bool canRun() const;
  unsigned takeSeat();
  void run(Lock &lock, Task &task, bool asWorker);
  void renewWork(Lock &lock, Task &task);
  void endStage(Lock &lock, Task &task);
  void finish(Lock &lock, Ending &ending);
  bool runChunks(Task &task, unsigned seat, bool asWorker) const;
  unsigned publishDemand();

  void stopWorkers();
  void forgetParentsWork();

  SpinLock &lock_;
  TaskGraph graph_;
  Workers workers_;
  std::vector<bool> seatTaken_;
  unsigned freeSeats_;
  unsigned standingBy_ = 0; ///< Threads that watch `demand_`, or have been summoned to.
  unsigned forkDepth_ = 0;
  std::atomic<unsigned> runningWorkers_ = 0;

  // Polled without the lock, so they have a cache line of their own.
  alignas(kCacheLineBytes) std::atomic<Demand> demand_ = Demand::None;
  std::atomic<std::uint64_t> starts_ = 0; ///< Counts the times a thread has taken up a task.
  alignas(kCacheLineBytes) std::atomic<bool> exiting_ = false;
};

} // namespace trefoil::runtime
