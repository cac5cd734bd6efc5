// The commands that a blocking write has passed, and that the application therefore believes to
// have ended. Their own queue keeps up that belief. Whatever else could tell must wait for them.
#pragma once

#include "runtime/task_graph.h"

namespace trefoil {

/// Counts the queues that a context has ever had.
class QueueCensus {
public:
  /// Waits for the passed commands.
  void add();
  bool isSingle() const { return count_ == 1; }

private:
  std::atomic<std::uint64_t> count_ = 0;
};

/// Notes that the task, and all before it, are passed. False if their context has had another
/// queue, or commands of another context are passed.
bool markAsPassed(const std::shared_ptr<runtime::Task> &last, const QueueCensus &queues);

void awaitPassedWork();

/// Passed commands may hold memory that the application has released.
auto allocateDespitePassedWork(auto allocate) {
  try {
    return allocate();
  } catch (const std::bad_alloc &) {
    awaitPassedWork();
  }
  return allocate();
}

} // namespace trefoil
