#include "isolate.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>

namespace trefoil::generator {
namespace {

/// The pipe is also the child's stderr, so a verdict starts by ending the log.
void send(std::FILE *pipe, const Verdict &verdict) {
  for (const std::string &text :
       {std::string(), std::to_string(verdict.kind), verdict.detail, verdict.repeatable})
    std::fwrite(text.c_str(), 1, std::strlen(text.c_str()) + 1, pipe);
  std::fflush(pipe);
}

/// Returns false at the pipe's end, and leaves the child's last words in the log.
bool receive(std::FILE *pipe, Verdict &verdict) {
  verdict = {};
  std::string kind;
  for (std::string *text : {&verdict.log, &kind, &verdict.detail, &verdict.repeatable})
    for (int c; (c = std::fgetc(pipe)) != 0; *text += char(c))
      if (c == EOF) return false;
  verdict.kind = Verdict::Kind(std::stoi(kind));
  return true;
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
        dup2(ends[1], STDERR_FILENO);
        for (Verdict verdict; next < count && verdict.kind == Verdict::Agrees; ++next) {
          alarm(secondsEach);
          send(channel, verdict = check(next));
        }
        _exit(0);
      }();

    bool failed = false;
    Verdict verdict;
    while (receive(channel, verdict)) {
      failed = verdict.kind != Verdict::Agrees;
      report(next++, verdict);
    }
    std::fclose(channel);
    int status = 0;
    waitpid(child, &status, 0);
    if (failed || next == count) continue;
    Verdict death = causeOfDeath(status);
    death.log = verdict.log;
    report(next++, death);
  }
}

} // namespace trefoil::generator
