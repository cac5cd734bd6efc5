#include "core/chains/passing_writes.h"

#include "contract/compiler.h"
#include "core/chains/chain_offers.h"
#include "core/memory/memory.h"
#include "runtime/machine/machine.h"

#include <sys/resource.h>

#include <algorithm>

namespace trefoil {
namespace {

/// Blocking writes may be all that keeps a program from filling the queue without end.
constexpr std::uint64_t kMostPassedCommands = 32;
constexpr unsigned kLinksBetweenTries = 128;

/// Their new buffers must leave the application most of its memory, and of its addresses.
std::uint64_t mostPassedBytes() {
  rlimit addresses{RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &addresses);
  return std::min<std::uint64_t>(runtime::usableMemoryBytes(), addresses.rlim_cur) / 8;
}

/// Whether only later commands can tell that it has run.
bool actsOnlyOnDriversMemory(const ChainCommand &command) {
  const auto isOutOfReach = [](const Operand &operand) {
    return operand.buffer && static_cast<Memory *>(operand.buffer)->isReachedOnlyByName();
  };
  return std::ranges::all_of(command.operands, isOutOfReach) &&
         (!command.kernel || command.kernel->actsOnlyOnArguments());
}

} // namespace

bool PassingWrites::isPassable(const ChainCommand &command, ChainOutlook &outlook) {
  if (!hasSeenSmallWrites_.load(std::memory_order_relaxed) || !actsOnlyOnDriversMemory(command))
    return false;
  // Without patience no write passes, so no command could find the follower that would renew it.
  if (passableLinks_.fetch_add(1, std::memory_order_relaxed) % kLinksBetweenTries == 0)
    outlook.renewPatience();
  // New buffers that get their pages at once must not pile up.
  return !makesTemporary(command) || outlook.expectsTemporaries();
}

void PassingWrites::noteLink(const std::shared_ptr<runtime::Task> &task, bool followsLink,
                             bool isPassable, std::uint64_t newBytes) {
  lastLink_ = task;
  if (!isPassable || !followsLink) passableFrom_ = task->position() + !isPassable;
  newBytes_ = (followsLink ? newBytes_ : 0) + newBytes;
}

void PassingWrites::noteSmallWrite(const runtime::Task &task) {
  hasSeenSmallWrites_.store(true, std::memory_order_relaxed);
  passableFrom_ = task.position() + 1;
  newBytes_ = 0;
}

bool PassingWrites::pass(std::uint64_t oldest, std::uint64_t next, const QueueCensus &queues) {
  if (oldest < passableFrom_ || next - oldest >= kMostPassedCommands ||
      (newBytes_ > 0 && newBytes_ > mostPassedBytes()))
    return false;
  const std::shared_ptr<runtime::Task> last = lastLink_.lock();
  return !last || markAsPassed(last, queues);
}

} // namespace trefoil
