// Which commands a blocking free of unified shared memory must wait for.
#pragma once

#include "core/memory/allocations.h"

namespace trefoil {

namespace runtime {
class Stream;
class Task;
} // namespace runtime

/// The unfinished commands of one context, and what they keep alive.
class AllocationUsers {
public:
  /// Until this is called, commands are not noted, and cost nothing.
  void startNoting() { isNoting_ = true; }
  bool isNoting() const { return isNoting_; }
  /// For a task that has work, and is about to be submitted.
  void note(const std::shared_ptr<runtime::Task> &task, bool mayReachAnyAllocation);

  /// Waits for the commands that may use the allocation. The others keep it alive until they have
  /// run, as a kernel can follow a stored pointer that the application has not declared.
  void waitFor(const std::shared_ptr<const Allocation> &allocation);

private:
  struct User {
    std::weak_ptr<runtime::Task> task;
    std::vector<const void *> owners;
    bool mayReachAnyAllocation = false;
    bool delaysReleases = false;
  };

  void forgetFinished();

  std::atomic<bool> isNoting_ = false;
  std::mutex mutex_;
  std::vector<User> users_;
  std::shared_ptr<runtime::Stream> releases_; ///< In order, so each user need only delay one.
};

} // namespace trefoil
