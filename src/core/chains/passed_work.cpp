#include "core/chains/passed_work.h"

#include "core/process_scheduler.h"
#include "runtime/process_lock.h"

#include <pthread.h>

#include <mutex>

namespace trefoil {
namespace {

constinit runtime::ProcessLock mutex;
/// It is never destroyed, as exit handlers may still use it.
constinit std::weak_ptr<runtime::Task> *lastPassed = nullptr;

/// Needs the lock.
std::shared_ptr<runtime::Task> unfinishedLast() {
  std::shared_ptr<runtime::Task> last = lastPassed ? lastPassed->lock() : nullptr;
  return last && !last->isFinished() ? last : nullptr;
}

} // namespace

void QueueCensus::add() {
  if (++count_ > 1) awaitPassedWork();
}

bool markAsPassed(const std::shared_ptr<runtime::Task> &last, const QueueCensus &queues) {
  // It is registered after the handlers that take the driver's locks, and so runs before them.
  [[maybe_unused]] static const int registered = pthread_atfork(awaitPassedWork, nullptr, nullptr);
  const std::lock_guard guard(mutex);
  const std::shared_ptr<runtime::Task> earlier = unfinishedLast();
  if (!queues.isSingle() || (earlier && earlier->stream != last->stream)) return false;
  if (!lastPassed) lastPassed = new std::weak_ptr<runtime::Task>;
  *lastPassed = last;
  return true;
}

void awaitPassedWork() {
  std::unique_lock guard(mutex);
  const std::shared_ptr<runtime::Task> last = unfinishedLast();
  guard.unlock();
  if (last) scheduler().wait(*last);
}

} // namespace trefoil
