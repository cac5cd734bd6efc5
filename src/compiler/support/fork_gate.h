// Makes fork() wait, so that a child never inherits a lock that is held, a static variable that is
// being initialised, or a list that is being changed.
#pragma once

#include <mutex>

namespace trefoil::compiler {

/// fork() waits for as long as any of these lives. A thread may have one at a time.
class ForkDelay {
public:
  ForkDelay();
  ForkDelay(const ForkDelay &) = delete;
  ~ForkDelay();
};

/// Guards all that the process knows of loaded code. fork() takes it after every ForkDelay has
/// ended, so a job may load code, and nobody who unloads code has to wait for a job.
std::mutex &loadedCodeMutex();

} // namespace trefoil::compiler
