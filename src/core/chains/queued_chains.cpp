#include "core/chains/queued_chains.h"

#include "core/chains/chain_offers.h"
#include "core/chains/chain_run.h"
#include "core/process_scheduler.h"
#include "core/queue/event.h"
#include "core/settings.h"

#include <algorithm>
#include <mutex>

namespace trefoil {
namespace {

/// Someone may begin to wait for an event of a running chain, so no more follow a command with one.
constexpr unsigned kMostCommandsAfterEvent = 32;

} // namespace

/// The work of a command that may lead a chain, or be part of one.
class QueuedChains::Link final : public ChainRun {
public:
  Link(std::shared_ptr<QueuedChains> chains, runtime::Task &task,
       runtime::TaskGraph::Dependencies waitList, const Event *event)
      : task(task), waitList(waitList.begin(), waitList.end()), event(event),
        own(std::move(task.work)), command(own->chainCommand), chains_(std::move(chains)) {
    describeUnitsAs(*own);
    isRepeatable = false;
    decidesAtStart = true;
  }

  ~Link() override {
    const std::lock_guard guard(chains_->mutex_);
    if (chains_->last_ == this) chains_->last_ = nullptr;
  }

  /// Why the command must run by itself, if it must.
  std::string_view obstacle() const {
    if (event && event->isProfiled()) return "a command's event is profiled";
    if (event && event->hasCallbacks()) return "a command's event has a callback";
    return {};
  }

  const runtime::Task &task;
  const std::vector<std::shared_ptr<runtime::Task>> waitList;
  const Event *const event;
  const std::shared_ptr<Work> own;
  const std::shared_ptr<const ChainCommand> command;
  /// It cannot start, and so cannot end, before this one has ended.
  std::atomic<Link *> next = nullptr;

private:
  void decide() noexcept override;
  bool nextStage() noexcept override { return goOn(); }
  void lead();
  void absorb() noexcept;

  std::shared_ptr<QueuedChains> chains_;
  std::shared_ptr<Chain> planned_; ///< By an earlier link.
};

/// A link, and those after it that need nothing else in order to run.
class QueuedChains::Followers final : public ChainSource {
public:
  explicit Followers(const Link &first) : first_(first) {}

  const ChainCommand *next() override {
    const Link *link = last_ ? last_->next.load(std::memory_order_acquire) : &first_;
    if (!link) return nullptr;
    // The first link looks ahead, so that one which cannot lead costs the compiler nothing.
    const Link *before = last_ ? last_ : link, *after = last_ ? link : link->next.load();
    if (const std::string_view why = obstacleBetween(*before, *after); !why.empty()) {
      if (settings().compiler.explain)
        obstacle = {before->command.get(), after->command.get(), std::string(why)};
      return nullptr;
    }
    if (afterEvent_ > kMostCommandsAfterEvent) return nullptr;
    if (afterEvent_ > 0 || link->event) ++afterEvent_;
    makers_ += makesTemporary(*link->command);
    hasTemporaries = makers_ > 1;
    last_ = link;
    return link->command.get();
  }

private:
  std::string_view obstacleBetween(const Link &before, const Link &link) const {
    for (const Link *either : {&before, &link})
      if (const std::string_view obstacle = either->obstacle(); !obstacle.empty()) return obstacle;
    if (before.task.isAwaited.load(std::memory_order_relaxed))
      return "the application or another queue waits for the first";
    const auto isMet = [&](const std::shared_ptr<runtime::Task> &awaited) {
      if (awaited->isFinished()) return !awaited->hasFailed();
      return awaited->stream == first_.task.stream && awaited->position() >= first_.task.position();
    };
    return std::ranges::all_of(link.waitList, isMet) ? "" : "the second waits for another event";
  }

  const Link &first_;
  const Link *last_ = nullptr;
  unsigned afterEvent_ = 0, makers_ = 0;
};

void QueuedChains::Link::decide() noexcept {
  const bool wasHeld = std::exchange(holdNanoseconds, 0) != 0;
  if (!planned_ && next.load(std::memory_order_acquire)) lead();
  chains_->outlook_.noteStart(planned_.get(), wasHeld);
  if (!isFused()) beginAlone(own, std::move(planned_));
}

void QueuedChains::Link::lead() {
  Followers followers(*this);
  followers.threads = chains_->outlook_.threads;
  planned_ = begin(followers, chains_->outlook_.budget);
  Link *follower = this;
  for (std::size_t index = 1; planned_ && index < planned_->length; ++index) {
    follower = follower->next.load(std::memory_order_relaxed);
    follower->holdNanoseconds = 0;
    if (isFused())
      follower->absorb();
    else
      follower->planned_ = planned_;
  }
}

/// Leaves its task nothing to do. The scheduler does not look at the work until the task is ready.
void QueuedChains::Link::absorb() noexcept {
  units = 0;
  decidesAtStart = false;
}

QueuedChains::QueuedChains(unsigned threads) : outlook_(threads) {
  if (settings().compiler.explain) unfusedPairs_ = std::make_unique<UnfusedPairs>();
}

void QueuedChains::submit(const std::shared_ptr<runtime::Task> &task,
                          runtime::TaskGraph::Dependencies waitList, const Event *event) {
  if (!outlook_.admits(*task->work->chainCommand)) {
    withdrawOffer(*task->work->chainCommand);
    return scheduler().submit(task, waitList);
  }
  auto owned = std::make_unique<Link>(shared_from_this(), *task, waitList, event);
  Link &link = *owned;
  task->work = std::move(owned);
  const bool mayJoin = link.obstacle().empty();
  if (mayJoin) link.holdNanoseconds = outlook_.holdNanoseconds(*link.command);
  const bool isPassable = !event && waitList.empty() && task->followsStream &&
                          passingWrites_.isPassable(*link.command, outlook_);

  // The lock keeps the link alive, however soon it runs.
  std::unique_lock guard(mutex_);
  scheduler().submit(task, waitList);
  const bool isNeighbour = nextPosition_.exchange(task->position() + 1) == task->position();
  const auto isLast = [&](const auto &awaited) { return awaited.get() == &last_->task; };
  if (isNeighbour && last_ && (task->followsStream || std::ranges::any_of(waitList, isLast)))
    last_->next.store(&link, std::memory_order_release);
  last_ = &link;
  passingWrites_.noteLink(task, isNeighbour, isPassable, link.command->newBytes);
  const ChainOutlook::Prospect prospect =
      outlook_.noteSubmission(*link.command, isNeighbour && mayJoin);
  guard.unlock();
  prospect.tellKernels();
}

bool QueuedChains::letWritePass(const runtime::Stream &stream, const QueueCensus &queues) {
  if (!outlook_.expectsChains()) return false;
  const std::lock_guard guard(mutex_);
  const auto [oldest, next] = scheduler().unfinishedRange(stream);
  return next == nextPosition_.load(std::memory_order_relaxed) &&
         passingWrites_.pass(oldest, next, queues);
}

// The links on its two sides count as neighbours, so that their kernels get the models without
// which no write passes.
void QueuedChains::noteSmallWrite(const runtime::Task &task) {
  if (nextPosition_.load(std::memory_order_relaxed) != task.position()) return;
  const std::lock_guard guard(mutex_);
  passingWrites_.noteSmallWrite(task);
  nextPosition_ = task.position() + 1;
  last_ = nullptr;
}

void QueuedChains::noteWait(const runtime::Task &task) {
  if (nextPosition_.load(std::memory_order_relaxed) == task.position() + 1) noteDrain();
}

void QueuedChains::noteDrain() {
  if (unfusedPairs_) unfusedPairs_->noteWait();
  if (nextPosition_.load(std::memory_order_relaxed) != kNoPosition)
    nextPosition_.store(kNoPosition, std::memory_order_relaxed);
}

} // namespace trefoil
