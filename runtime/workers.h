#pragma once

#include <memory>
#include <mutex>

namespace trefoil::runtime {

/// Borrows threads from oneTBB, which the application may be using too. Nothing is started before
/// the first `summon`, and threads that have come back sleep in TBB.
class Workers {
public:
  explicit Workers(unsigned count);
  ~Workers();

  /// Has one worker call `job`. Returns false if no thread could be started.
  bool summon(void (*job)()) noexcept;
  /// Tells a forked child to do without TBB, whose threads stayed in the parent.
  void forked() { forked_ = true; }

private:
  class Arena;

  unsigned count_;
  bool forked_ = false;
  std::mutex mutex_;
  std::unique_ptr<Arena> arena_;
};

} // namespace trefoil::runtime
