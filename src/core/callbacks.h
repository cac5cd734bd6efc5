// Calls into the application. A callback may set off the next one, and that one another, so beyond
// a few levels they run one after the other, and a chain of any length needs little stack.
#pragma once

#include <functional>
#include <list>

namespace trefoil {

/// Stands around each call of one of the application's callbacks.
class CallbackScope {
public:
  CallbackScope();
  CallbackScope(const CallbackScope &) = delete;
  /// The scope that has reached the limit runs all that was postponed within it.
  ~CallbackScope();

  static bool isActive();

  /// For a step that may call back. Runs it at once, unless callbacks are nested deeply on this
  /// thread: then it runs when the innermost has returned. It must own all that it uses.
  static void runOrPostpone(auto &&step) {
    if (!isDeep()) return step();
    try {
      postpone(step);
    } catch (const std::bad_alloc &) {
      step();
    }
  }
  /// For a callback that is about to wait for what a postponed one may do.
  static void runPostponed();

private:
  static bool isDeep();
  static void postpone(std::function<void()> step);

  std::list<std::function<void()>> postponed_;
};

} // namespace trefoil
