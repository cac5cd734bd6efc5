#include "isolate.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <optional>
#include <system_error>

namespace trefoil::generator {
namespace {

void send(std::FILE *pipe, const Verdict &verdict) {
  std::fputc(verdict.kind, pipe);
  std::fwrite(verdict.detail.c_str(), 1, verdict.detail.size() + 1, pipe);
  std::fflush(pipe);
}

std::optional<Verdict> receive(std::FILE *pipe) {
  int c = std::fgetc(pipe);
  if (c == EOF) return std::nullopt;
  Verdict verdict{Verdict::Kind(c)};
  while ((c = std::fgetc(pipe)) > 0)
    verdict.detail += char(c);
  return verdict;
}

Verdict causeOfDeath(int status) {
  if (!WIFSIGNALED(status))
    return {Verdict::Crash, "exit with status " + std::to_string(WEXITSTATUS(status))};
  if (WTERMSIG(status) == SIGALRM) return {Verdict::Hang, "out of time"};
  return {Verdict::Crash, strsignal(WTERMSIG(status))};
}

void throwIf(bool failed, const char *call) {
  if (failed) throw std::system_error(errno, std::generic_category(), call);
}

} // namespace

void runIsolated(std::uint64_t count, unsigned secondsEach,
                 const std::function<Verdict(std::uint64_t)> &check,
                 const std::function<void(std::uint64_t, const Verdict &)> &report) {
  for (std::uint64_t next = 0; next < count;) {
    int ends[2];
    throwIf(pipe(ends) != 0, "pipe");
    std::fflush(nullptr);
    pid_t child = fork();
    throwIf(child < 0, "fork");
    close(ends[child == 0 ? 0 : 1]);
    std::FILE *channel = child == 0 ? fdopen(ends[1], "w") : fdopen(ends[0], "r");
    throwIf(!channel, "fdopen");

    if (child == 0)
      [&]() noexcept { // No exception may reach the parent's callers from here.
        for (Verdict verdict; next < count && verdict.kind == Verdict::Agrees; ++next) {
          alarm(secondsEach);
          send(channel, verdict = check(next));
        }
        _exit(0);
      }();

    bool failed = false;
    while (std::optional<Verdict> verdict = receive(channel)) {
      failed = verdict->kind != Verdict::Agrees;
      report(next++, *verdict);
    }
    std::fclose(channel);
    int status = 0;
    waitpid(child, &status, 0);
    if (!failed && next < count) report(next++, causeOfDeath(status));
  }
}

} // namespace trefoil::generator
