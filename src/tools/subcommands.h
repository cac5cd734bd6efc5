// What the `trefoil` command can do. Each function returns the exit status, or throws
// std::exception with a message for the user.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace trefoil::tool {

/// The user's kernel or program is at fault.
inline constexpr int kFoundFaults = 1;
/// The command could not do what it was asked.
inline constexpr int kCannotRun = 2;

int info(bool explainsSettings);

struct RunOptions {
  bool check = false, explain = false, debug = false, perf = false, profile = false, tune = false;
  bool asGpu = false;
  std::string traceFile, program;
  std::vector<std::string> arguments;
};
int run(const RunOptions &options);

/// The launch for which code is generated. What is left empty is chosen.
struct LaunchOptions {
  std::vector<std::size_t> globalSize, localSize;
  std::map<std::string, std::int64_t> arguments;
};

struct CompileOptions {
  std::string file, output;
  std::vector<std::pair<std::string, std::string>> macros; ///< -D or -U and its value, in order.
  std::vector<std::string> includes, buildOptions, kernels;
  bool explain = false, assembly = false;
  LaunchOptions launch;

  bool showsKernels() const { return explain || assembly; }
};
int compile(const CompileOptions &options);

/// Spends about `seconds` on each figure.
int scale(double seconds);

int showCache();
int clearCache();

} // namespace trefoil::tool
