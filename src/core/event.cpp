#include "core/event.h"

#include "core/queue.h"

#include <CL/cl_ext.h>

#include <algorithm>
#include <thread>
#include <utility>

namespace trefoil {
namespace {

/// The event whose callback this thread is in. Its task finishes only when the callback returns.
thread_local const Event *callingBack = nullptr;

void signalUserTask(const std::shared_ptr<runtime::Task> &task, cl_int status) {
  if (task->observer) task->observer->finished(/*skipped=*/false, status);
  scheduler().signal(task, /*failed=*/status < 0);
}

} // namespace

runtime::Scheduler &scheduler() {
  static runtime::Scheduler &instance = runtime::Scheduler::instance(Device::root().computeUnits());
  return instance;
}

Event::Event(Context &context) : ContextObject(context), task_(std::make_shared<runtime::Task>()) {
  if (hasTimeline()) traceUserEvent(*task_);
}

Event::Event(Queue &queue, cl_command_type type, std::shared_ptr<runtime::Task> task)
    : ContextObject(queue.context()), queue_(share(queue)), type_(type), task_(std::move(task)),
      profiled_(queue.properties() & CL_QUEUE_PROFILING_ENABLE) {
  if (profiled_) times_.enqueued = Device::time();
}

Event::~Event() {
  if (!queue_ && advance(CL_INVALID_EVENT)) signalUserTask(task_, CL_INVALID_EVENT);
}

const Event::Times &Event::times() const {
  require(queue_ != nullptr, CL_PROFILING_INFO_NOT_AVAILABLE, "a user event has no times");
  require(profiled_, CL_PROFILING_INFO_NOT_AVAILABLE,
          "the command's queue lacks CL_QUEUE_PROFILING_ENABLE");
  require(status() == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE,
          "the command's status is {}, not CL_COMPLETE", status());
  return times_;
}

void Event::addCallback(cl_int trigger, CallbackFunction function, void *userData) {
  const Callback callback{trigger, function, userData};
  std::unique_lock guard(lock_);
  const cl_int status = status_;
  if (status > trigger) {
    callbacks_.push_back(callback);
    return;
  }
  guard.unlock();
  call(callback, status);
}

void Event::setUserStatus(cl_int status) {
  const auto self = shared_from_this(); // A callback may release the event.
  require(advance(status), CL_INVALID_OPERATION, "the event's status has already been set");
  signalUserTask(task_, status);
}

cl_int Event::poll() const {
  if (status() > CL_COMPLETE) std::this_thread::yield();
  return status();
}

bool Event::wait() const {
  if (callingBack == this && status() <= CL_COMPLETE) return status() == CL_COMPLETE;
  return scheduler().wait(*task_);
}

void Event::started() noexcept { advance(CL_RUNNING); }

// A kernel's later stages are its children. Those of a command buffer are its own.
void Event::stageEnded() noexcept {
  if (profiled_ && times_.ended == 0 && type_ != CL_COMMAND_COMMAND_BUFFER_KHR)
    times_.ended = Device::time();
}

void Event::finished(bool skipped, int status) noexcept {
  advance(skipped ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : status);
}

/// Returns false if the event had already come that far.
bool Event::advance(cl_int status) noexcept {
  std::unique_lock guard(lock_);
  if (status_ <= std::max(status, CL_COMPLETE)) return false;
  if (profiled_) (status == CL_RUNNING ? times_.started : times_.completed) = Device::time();
  if (times_.ended == 0) times_.ended = times_.completed;
  status_.store(status, std::memory_order_release);

  // A callback that is added from now on for this status is called at once, so none is missed.
  const cl_int trigger = std::max(status, CL_COMPLETE);
  // NOLINTNEXTLINE(modernize-loop-convert): the list can grow while the lock is released.
  for (std::size_t index = 0; index < callbacks_.size(); ++index) {
    const Callback callback = callbacks_[index];
    if (!callback.function || callback.trigger < trigger) continue;
    callbacks_[index].function = nullptr;
    guard.unlock();
    call(callback, status);
    guard.lock();
  }
  return true;
}

void Event::call(const Callback &callback, cl_int status) const {
  const Event *outer = std::exchange(callingBack, this);
  callback.function(handle(), status < 0 ? status : callback.trigger, callback.userData);
  callingBack = outer;
}

} // namespace trefoil
