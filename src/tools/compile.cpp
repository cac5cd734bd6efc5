#include "tools/files.h"
#include "tools/sample_launch.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <optional>

namespace trefoil::tool {
namespace {

namespace fs = std::filesystem;

bool isSpirv(std::string_view bytes) {
  return bytes.starts_with("\x03\x02\x23\x07") || bytes.starts_with("\x07\x23\x02\x03");
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != text.npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

std::string buildOptions(const CompileOptions &options) {
  std::string text;
  const auto add = [&](std::string_view option, std::string value) {
    // It would escape the closing quote.
    if (value.ends_with('\\')) value += option == "-I" ? '/' : ' ';
    text += fmt::format("{} \"{}\" ", option, replaced(value, "\"", "\\\""));
  };
  for (const auto &[option, macro] : options.macros)
    add(option, macro);
  add("-I", fs::path(options.file).has_parent_path() ? fs::path(options.file).parent_path() : ".");
  for (const std::string &folder : options.includes)
    add("-I", folder);
  if (options.showsKernels()) text += "-cl-kernel-arg-info ";
  return fmt::format("{}{}", text, fmt::join(options.buildOptions, " "));
}

/// Returns what the driver prints on stderr meanwhile.
std::string captureStderr(const fs::path &file, auto body) {
  const int original = dup(STDERR_FILENO);
  if (!std::freopen(file.c_str(), "w", stderr)) failOn("write", file);
  const auto restore = [&](const int *) {
    std::fflush(stderr);
    dup2(original, STDERR_FILENO);
    close(original);
  };
  {
    const std::unique_ptr<const int, decltype(restore)> guard(&original, restore);
    body();
  }
  return readFile(file);
}

/// One file on its way through the driver. Its OpenCL objects end with the process.
class Compilation {
public:
  Compilation(const CompileOptions &options, std::string source, fs::path folder)
      : options_(options), source_(std::move(source)), folder_(std::move(folder)) {
    const auto remember = [](const char *message, const void *, size_t, void *self) {
      static_cast<Compilation *>(self)->lastError_ = message;
    };
    cl_int status = CL_SUCCESS;
    context_ = clCreateContext(nullptr, 1, &driver_.device, remember, this, &status);
    check(status, "clCreateContext");
  }

  /// Prints the log, and returns whether the file is free of errors.
  bool build() {
    const cl_int status = createAndBuild();
    if (!program_) return printLastError();
    std::string log = withFileName(
        queryText(clGetProgramBuildInfo, program_, driver_.device, CL_PROGRAM_BUILD_LOG));
    if (log.ends_with('\n')) log.pop_back();
    if (status == CL_INVALID_BUILD_OPTIONS) throw std::runtime_error(log);
    if (log.empty()) return status == CL_SUCCESS || printLastError();
    fmt::print(stderr, "{}\n", log);
    return status == CL_SUCCESS;
  }

  void writeBinary() const {
    std::string binary(query<size_t>(clGetProgramInfo, program_, CL_PROGRAM_BINARY_SIZES), '\0');
    char *bytes = binary.data();
    check(clGetProgramInfo(program_, CL_PROGRAM_BINARIES, sizeof bytes, static_cast<void *>(&bytes),
                           nullptr),
          "clGetProgramInfo");
    writeFile(options_.output, binary);
  }

  /// Adds reports and assembly to `output`. Returns whether all kernels could be compiled.
  bool showKernels(std::string &output) {
    bool succeeded = true;
    for (const std::string &name : chosenKernels()) {
      const std::optional<Sample> sample = record(name);
      succeeded &= sample.has_value();
      if (!sample) continue;
      output += fmt::format("# {}: {}\n", name, sample->launch);
      if (options_.explain) output += withFileName(sample->report);
      if (options_.assembly) output += readFile(folder_ / (name + ".s"));
    }
    for (const auto &[name, value] : options_.launch.arguments)
      if (!givenArguments_.contains(name))
        throw std::runtime_error(fmt::format("--arg: no kernel has a scalar argument {}", name));
    return succeeded;
  }

private:
  struct Sample {
    std::string launch, report;
  };

  cl_int createAndBuild() {
    cl_int status = CL_SUCCESS;
    const char *text = source_.c_str();
    const size_t bytes = source_.size();
    program_ = isSpirv(source_) ? clCreateProgramWithIL(context_, text, bytes, &status)
                                : clCreateProgramWithSource(context_, 1, &text, &bytes, &status);
    if (status != CL_SUCCESS) return status;
    return clBuildProgram(program_, 0, nullptr, buildOptions(options_).c_str(), nullptr, nullptr);
  }

  std::string withFileName(std::string text) const {
    return replaced(std::move(text), "<source>:", options_.file + ":");
  }

  bool printLastError() const {
    fmt::print(stderr, "{}: {}\n", options_.file, lastError_);
    return false;
  }

  std::vector<std::string> chosenKernels() const {
    std::vector<std::string> names;
    const std::string list = queryText(clGetProgramInfo, program_, CL_PROGRAM_KERNEL_NAMES);
    for (std::size_t start = 0, end = 0; start < list.size(); start = end + 1) {
      end = std::min(list.find(';', start), list.size());
      names.push_back(list.substr(start, end - start));
    }
    for (const std::string &wanted : options_.kernels)
      if (std::ranges::count(names, wanted) == 0)
        throw std::runtime_error(fmt::format("{} has no kernel named {}; it has: {}", options_.file,
                                             wanted, fmt::join(names, ", ")));
    if (!options_.kernels.empty())
      std::erase_if(names, [&](auto &name) { return !std::ranges::count(options_.kernels, name); });
    if (names.empty()) fmt::print(stderr, "{}: there is no kernel\n", options_.file);
    return names;
  }

  /// Prints the cause if it fails.
  std::optional<Sample> record(const std::string &name) {
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program_, name.c_str(), &status);
    check(status, "clCreateKernel");
    const SampleLaunch launch(driver_, kernel, options_.launch);
    givenArguments_.insert(launch.givenArguments().begin(), launch.givenArguments().end());
    std::string report = captureStderr(folder_ / "report", [&] { status = launch.record(); });
    if (status == CL_SUCCESS) return Sample{launch.describe(), std::move(report)};
    printLastError();
    return std::nullopt;
  }

  const CompileOptions &options_;
  std::string source_;
  fs::path folder_; ///< Needed only to show kernels.
  Driver driver_;
  cl_context context_ = nullptr;
  cl_program program_ = nullptr;
  std::set<std::string> givenArguments_;
  std::string lastError_;
};

} // namespace

int compile(const CompileOptions &options) {
  std::string source = readFile(options.file);
  if (std::error_code ignored; fs::equivalent(options.file, options.output, ignored))
    throw std::runtime_error(fmt::format("the binary would replace {}", options.file));

  std::optional<TemporaryFolder> folder;
  if (options.showsKernels()) folder.emplace();
  for (const char *variable : {"TREFOIL_CACHE", "TREFOIL_CHECK", "TREFOIL_LOG", "TREFOIL_PERF"})
    setenv(variable, "off", /*replace=*/1);
  unsetenv("TREFOIL_PROFILE");
  unsetenv("TREFOIL_TRACE");
  setenv("TREFOIL_EXPLAIN", options.showsKernels() ? "on" : "off", /*replace=*/1);
  if (folder && options.assembly) setenv("TREFOIL_DUMP", folder->path().c_str(), /*replace=*/1);

  Compilation compilation(options, std::move(source), folder ? folder->path() : fs::path());
  std::string output;
  const bool succeeded =
      compilation.build() && (!options.showsKernels() || compilation.showKernels(output));
  if (succeeded && !options.output.empty()) compilation.writeBinary();
  folder.reset(); // Printing ends the process if the reader has gone, as `head` does.
  fmt::print("{}", output);
  return succeeded ? 0 : kFoundFaults;
}

} // namespace trefoil::tool
