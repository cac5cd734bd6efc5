#include "core/callbacks.h"

namespace trefoil {
namespace {

constexpr unsigned kDeepestNesting = 8;

thread_local unsigned depth = 0;
/// The scope at `kDeepestNesting`, while there is one.
thread_local CallbackScope *deepest = nullptr;

} // namespace

CallbackScope::CallbackScope() {
  if (++depth == kDeepestNesting) deepest = this;
}

CallbackScope::~CallbackScope() {
  if (deepest == this) {
    runPostponed();
    deepest = nullptr;
  }
  --depth;
}

bool CallbackScope::isActive() { return depth > 0; }

bool CallbackScope::isDeep() { return deepest != nullptr; }

void CallbackScope::postpone(std::function<void()> step) {
  deepest->postponed_.push_back(std::move(step));
}

void CallbackScope::runPostponed() {
  while (deepest && !deepest->postponed_.empty()) {
    const std::function<void()> step = std::move(deepest->postponed_.front());
    deepest->postponed_.pop_front();
    step();
  }
}

} // namespace trefoil
