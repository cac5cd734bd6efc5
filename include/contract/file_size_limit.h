// Keeps the driver's own output from ending a process that has a limit on file sizes.
#pragma once

#include <cerrno>
#include <csignal>

namespace trefoil {

/// While this lives, a write of this thread beyond `ulimit -f` only fails, with EFBIG. The
/// application's handler for SIGXFSZ is neither changed nor called.
class FileSizeSignalBlock {
public:
  FileSizeSignalBlock() {
    sigemptyset(&signal);
    sigaddset(&signal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signal, &before);
  }
  FileSizeSignalBlock(const FileSizeSignalBlock &) = delete;

  ~FileSizeSignalBlock() {
    if (sigismember(&before, SIGXFSZ)) return;
    const int cause = errno;
    const timespec noWait{};
    sigtimedwait(&signal, nullptr, &noWait);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    errno = cause;
  }

private:
  sigset_t signal{}, before{};
};

} // namespace trefoil
