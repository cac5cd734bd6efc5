#include "core/chains/unfused_pairs.h"

#include "core/program/compiler_library.h"

#include <algorithm>
#include <mutex>
#include <utility>

namespace trefoil {
namespace {

bool shareMemory(const ChainCommand &a, const ChainCommand &b) {
  return std::ranges::find_first_of(a.operands, b.operands, {}, &Operand::begin, &Operand::begin) !=
         a.operands.end();
}

} // namespace

void UnfusedPairs::noteCommand(const runtime::Work *work) {
  const std::shared_ptr<const ChainCommand> command = work ? work->chainCommand : nullptr;
  std::unique_lock guard(mutex_);
  if (!command) {
    gap_ = "a small command, or one that may show memory to the host, lies between them; enqueue "
           "that earlier or later";
    return;
  }
  const std::shared_ptr<const ChainCommand> before = std::exchange(last_, command);
  std::string why(std::exchange(gap_, {}));
  guard.unlock();

  if (!before || !shareMemory(*before, *command)) return;
  if (!command->refusal.empty()) why = "the second " + std::string(command->refusal);
  if (!before->refusal.empty()) why = "the first " + std::string(before->refusal);
  Compiler *compiler = loadedCompiler();
  if (why.empty() || !compiler) return;
  compiler->explainObstacle({before.get(), command.get(), std::move(why)});
}

void UnfusedPairs::noteWait() {
  const std::lock_guard guard(mutex_);
  gap_ = "the application waits between them; enqueue both before it waits";
}

} // namespace trefoil
