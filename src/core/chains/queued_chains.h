// Chains among the commands of a queue.
#pragma once

#include "core/chains/chain_outlook.h"
#include "core/chains/passing_writes.h"
#include "core/chains/unfused_pairs.h"
#include "runtime/process_lock.h"
#include "runtime/task_graph.h"

namespace trefoil {

class Event;

/// Every command stays a task of its own, so events, failures and order need no special care. The
/// first task of a chain does the work of all, and leaves the others nothing to do.
class QueuedChains : public std::enable_shared_from_this<QueuedChains> {
public:
  explicit QueuedChains(unsigned threads);

  const ChainOutlook &outlook() const { return outlook_; }

  /// For each command that gets a task. `work` may be null.
  void noteForReport(const runtime::Work *work) {
    if (unfusedPairs_) unfusedPairs_->noteCommand(work);
  }
  /// Submits a task whose work has a chain command. `event` may be null.
  void submit(const std::shared_ptr<runtime::Task> &task, runtime::TaskGraph::Dependencies waitList,
              const Event *event);
  /// Whether a write into a small buffer that no command has named yet may be done at once, and
  /// without a task: the application could not tell, and the commands around it may form a chain.
  bool letWritePass(const runtime::Stream &stream, const QueueCensus &queues);
  /// For such a write that has been submitted instead.
  void noteSmallWrite(const runtime::Task &task);
  /// These say that the application waits for the queue, or for one of its tasks.
  void noteDrain();
  void noteWait(const runtime::Task &task);

private:
  class Link;
  class Followers;

  static constexpr std::uint64_t kNoPosition = UINT64_MAX;

  ChainOutlook outlook_;
  std::unique_ptr<UnfusedPairs> unfusedPairs_; ///< Only for the report.
  /// The place in the stream that follows the last link.
  std::atomic<std::uint64_t> nextPosition_ = kNoPosition;

  runtime::ProcessLock mutex_;
  Link *last_ = nullptr; ///< Until it has finished.
  PassingWrites passingWrites_;
};

} // namespace trefoil
