#include "tools/child_process.h"
#include "tools/driver.h"
#include "tools/files.h"
#include "tools/profile_report.h"
#include "tools/subcommands.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <optional>

namespace trefoil::tool {
namespace {

/// Returns only if it fails, with the status that a shell gives.
int replaceProcess(RunOptions options) {
  std::vector<char *> arguments = {options.program.data()};
  for (std::string &argument : options.arguments)
    arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  execvp(arguments[0], arguments.data());
  const int cause = errno;
  fmt::print(stderr, "trefoil: cannot run {}: {}\n", options.program, std::strerror(cause));
  return cause == ENOENT ? 127 : 126;
}

/// Joins the writers of a timeline, as docs/timeline.md describes, until this process ends. The
/// processes of the program then add to the file, also if they run one after the other.
void holdTimeline(const std::filesystem::path &path) {
  // Whoever forgets the file has named the program in its place.
  if (is_regular_file(path) && access(path.c_str(), X_OK) == 0 && file_size(path) > 0 &&
      !readFile(path).starts_with('{'))
    throw std::runtime_error(
        fmt::format("--trace: {} is a program; name the timeline's file first", path.string()));
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0) failOn("write", path);
  struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1};
  if (fcntl(file, F_SETLK, &lock) == 0 && is_regular_file(path)) {
    constexpr std::string_view kNoEvents = "{\"traceEvents\":[]}\n";
    if (ftruncate(file, 0) != 0 || write(file, kNoEvents.data(), kNoEvents.size()) < 0)
      failOn("write", path);
  }
  lock.l_type = F_RDLCK;
  fcntl(file, F_SETLKW, &lock);
  setenv("TREFOIL_TRACE", absolute(path).c_str(), /*replace=*/1);
}

/// Collects the reports of all processes of the program.
class CheckLog {
public:
  CheckLog() {
    if (const char *wanted = std::getenv(kVariable)) usersLog_ = wanted;
    setenv(kVariable, path_.c_str(), /*replace=*/1);
  }

  /// Passes the reports on to the user's own log, and returns whether there were any.
  bool finish() const {
    if (!exists(path_) || file_size(path_) == 0) return false;
    if (!usersLog_.empty()) writeFile(usersLog_, readFile(path_), "ab");
    return true;
  }

private:
  static constexpr const char *kVariable = "TREFOIL_CHECK_LOG";

  TemporaryFolder folder_;
  std::filesystem::path path_ = folder_.path() / "reports";
  std::string usersLog_;
};

double cpuSecondsOfChildren() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return double(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         1e-6 * double(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

/// The program's exit status must not depend on whether anybody still reads stderr.
void printProfile(const TemporaryFolder &records, const std::string &program) {
  const auto action = std::signal(SIGPIPE, SIG_IGN);
  std::fputs(describeProfile(records.path(), program, cpuSecondsOfChildren()).c_str(), stderr);
  std::signal(SIGPIPE, action);
}

} // namespace

int run(const RunOptions &options) {
  selectDriver();
  // Without a list, DPC++ takes that of its sycl.conf, which admits only certain vendors.
  setenv("SYCL_DEVICE_ALLOWLIST", "BackendName:opencl", /*replace=*/0);
  for (const auto &[isOn, variable] : {std::pair(options.check, "TREFOIL_CHECK"),
                                       {options.explain, "TREFOIL_EXPLAIN"},
                                       {options.debug, "TREFOIL_DEBUG"},
                                       {options.perf, "TREFOIL_PERF"},
                                       {options.asGpu, "TREFOIL_AS_GPU"}})
    if (isOn) setenv(variable, "on", /*replace=*/1);
  if (options.tune) setenv("TREFOIL_TUNE", "all", /*replace=*/1);
  if (!options.check && !options.profile && options.traceFile.empty())
    return replaceProcess(options);

  if (!options.traceFile.empty()) holdTimeline(options.traceFile);
  std::optional<CheckLog> log;
  if (options.check) log.emplace();
  std::optional<TemporaryFolder> records;
  if (options.profile) setenv("TREFOIL_PROFILE", records.emplace().path().c_str(), /*replace=*/1);
  const int waitStatus = runInChild([&] { return replaceProcess(options); });
  if (records) printProfile(*records, options.program);
  records.reset();
  const bool foundFaults = log && log->finish();
  log.reset();
  if (foundFaults)
    fmt::print(stderr, "trefoil: the checks found faults in the kernels of {}\n", options.program);
  const int status = passOn(waitStatus);
  return status == 0 && foundFaults ? kFoundFaults : status;
}

} // namespace trefoil::tool
