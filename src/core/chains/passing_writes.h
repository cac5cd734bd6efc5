// Small blocking writes that are done at once, so that the commands around them can form a chain.
#pragma once

#include "core/chains/chain_outlook.h"
#include "core/chains/passed_work.h"

namespace trefoil {

/// Knows from where on a queue holds only commands whose end nobody can see, which a write may
/// therefore pass. Calls must not overlap.
class PassingWrites {
public:
  /// For each command that may join a chain. `followsLink` says that the task before it is one too.
  void noteLink(const std::shared_ptr<runtime::Task> &task, bool followsLink, bool isPassable,
                std::uint64_t newBytes);
  /// For a small write that has got a task right after a link.
  void noteSmallWrite(const runtime::Task &task);
  /// Passes the stream's tasks from `oldest` to before `next`, which follows the last link. False
  /// if that may not be done.
  bool pass(std::uint64_t oldest, std::uint64_t next, const QueueCensus &queues);

  /// For a command without an event or a wait list, in a queue that is in order. Any thread may
  /// call it at any time.
  bool isPassable(const ChainCommand &command, ChainOutlook &outlook);

private:
  std::atomic<bool> hasSeenSmallWrites_ = false;
  std::atomic<unsigned> passableLinks_ = 0;

  std::weak_ptr<runtime::Task> lastLink_;
  std::uint64_t passableFrom_ = UINT64_MAX; ///< A place in the stream.
  std::uint64_t newBytes_ = 0;              ///< At least those of the new buffers from there on.
};

} // namespace trefoil
