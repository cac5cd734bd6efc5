#include "tools/child_process.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <system_error>

namespace trefoil::tool {
namespace {

sigset_t awaitedSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM})
    sigaddset(&signals, signal);
  return signals;
}

/// The terminal sends its interrupts to the whole process group.
bool hasReachedChild(const siginfo_t &signal) {
  return signal.si_code == SI_KERNEL && (signal.si_signo == SIGINT || signal.si_signo == SIGQUIT);
}

} // namespace

int runInChild(const std::function<int()> &body) {
  const sigset_t awaited = awaitedSignals();
  sigset_t originalMask;
  sigprocmask(SIG_BLOCK, &awaited, &originalMask);
  const auto originalAction = std::signal(SIGCHLD, SIG_DFL); // An ignored one leaves no status.
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL); // The one signal that cannot be forwarded.
    std::signal(SIGCHLD, originalAction);
    sigprocmask(SIG_SETMASK, &originalMask, nullptr);
    const int status = [&]() noexcept { return body(); }();
    std::fflush(nullptr);
    _exit(status);
  }

  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t signal;
    if (sigwaitinfo(&awaited, &signal) > 0 && signal.si_signo != SIGCHLD &&
        !hasReachedChild(signal))
      kill(child, signal.si_signo);
  }
  sigprocmask(SIG_SETMASK, &originalMask, nullptr);
  return status;
}

int passOn(int waitStatus) {
  if (!WIFSIGNALED(waitStatus)) return WEXITSTATUS(waitStatus);
  const int signal = WTERMSIG(waitStatus);
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none); // Ours would replace the child's.
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  return 128 + signal;
}

} // namespace trefoil::tool
