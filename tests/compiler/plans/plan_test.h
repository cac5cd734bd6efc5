// Settings hold for a whole process, so these tests load the driver only in children. What a child
// has compiled and run shows in TREFOIL_EXPLAIN's report and in the timeline.
#pragma once

#include "command_buffer/command_buffer_test.h"
#include "compiler/frontend/program_test.h"

#include <sys/wait.h>

#include <map>
#include <numeric>

namespace trefoil::test {

class PlanTest : public CommandBufferTest {
public:
  using Environment = std::map<std::string, std::string>;
  using Lines = std::vector<std::string>;

  /// With sumKernel, a launch of the first size gets normal effort. One of the second earns high
  /// effort, but is too short to wait for it.
  static constexpr size_t kSmall = 256, kLarge = 1 << 16;

  /// `name(out, in, n)` adds `n` times its input to `out`. Its code depends on `n`.
  static std::string sumKernel(const std::string &name = "f", const std::string &more = "") {
    return "kernel void " + name + R"((global uint *out, global const uint *in, int n) {
      size_t i = get_global_id(0);
      for (int k = 0; k < n; k++)
        out[i] += in[i];
      )" + more +
           "}\n";
  }

  /// The buffers of sumKernel, and what they should hold.
  class Sums {
  public:
    Event enqueue(cl_kernel kernel, size_t items, cl_int n, const Events &after = {}) {
      setArguments(kernel, out, in, n);
      expect(items, n);
      return HostTest::enqueue(clEnqueueNDRangeKernel, queue(), after, kernel, 1, nullptr, &items,
                               nullptr);
    }
    void launch(cl_kernel kernel, size_t items, cl_int n) {
      check(waitFor(enqueue(kernel, items, n)));
    }
    void expect(size_t items, cl_uint n) { added[items] += n; }

    bool areRight() const {
      std::vector<cl_uint> expected(kLarge);
      for (const auto &[items, n] : added)
        for (size_t i = 0; i < items; ++i)
          expected[i] += n * i;
      return read(out) == expected;
    }

    const Buffer<cl_uint> out = zeros<cl_uint>(kLarge), in = buffer(countTo<cl_uint>(kLarge));

  private:
    std::map<size_t, cl_uint> added;
  };

  template <typename T> static std::vector<T> countTo(size_t count) {
    std::vector<T> values(count);
    std::iota(values.begin(), values.end(), T{});
    return values;
  }

  /// Runs `body` in a child of this process, which leaves through exit().
  static void inFork(const std::function<void()> &body) {
    std::fflush(nullptr);
    const pid_t child = fork();
    ASSERT_GE(child, 0);
    if (child == 0) {
      alarm(300);
      EXPECT_NO_THROW(body());
      std::exit(HasFailure());
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }

  /// Likewise, with a new report. All children of a test have the same cache directory.
  void inChild(Environment settings, const std::function<void()> &body) const {
    settings.insert({{"TREFOIL_EXPLAIN", "on"}, {"XDG_CACHE_HOME", folder.path}});
    for (const char *name :
         {"TREFOIL_PLAN", "TREFOIL_TUNE", "TREFOIL_EFFORT", "TREFOIL_VECTOR_WIDTH"})
      settings.try_emplace(name);
    settings.try_emplace("TREFOIL_CACHE", "off");
    std::filesystem::remove(folder.path / "report");
    inFork([&] {
      for (const auto &[name, value] : settings)
        setenv(name.c_str(), value.c_str(), /*replace=*/1);
      ASSERT_TRUE(std::freopen((folder.path / "report").c_str(), "a", stderr));
      body();
    });
    if (HasFailure()) std::cout << report();
  }

  std::string report() const { return readFile(folder.path / "report"); }
  bool reports(std::string_view phrase) const { return report().find(phrase) != std::string::npos; }

  /// The first line about each code of a kernel that a launch has been given.
  Lines variants(const std::string &kernel = "f") const {
    return linesWith("trefoil: " + kernel + ": width ", report());
  }
  bool hasUsedHighEffort() const {
    return variants().size() > linesWith("less optimised", report()).size();
  }
  static std::string planIn(const std::string &line) { return line.substr(line.rfind(' ') + 1); }

  std::string timelinePath() const { return folder.path / "timeline.json"; }
  /// How often a kernel's code was generated, by the timeline.
  struct Compiles {
    size_t waitedFor = 0, inBackground = 0;
  };
  Compiles compilesOf(const std::string &kernel = "f") const {
    Compiles compiles;
    for (const std::string &slice :
         linesWith("\"generate code for " + kernel + "\"", readFile(timelinePath()))) {
      auto number = [&](const char *key) { return std::stol(slice.substr(slice.find(key) + 5)); };
      ++(number("pid\":") == number("tid\":") ? compiles.waitedFor : compiles.inBackground);
    }
    return compiles;
  }

  static bool isCompiling() {
    return std::ranges::any_of(std::filesystem::directory_iterator("/proc/self/task"),
                               [](const auto &thread) {
                                 std::string name;
                                 std::ifstream(thread.path() / "comm") >> name;
                                 return name == "trefoil-compile";
                               });
  }
  static void awaitCompiles() { ASSERT_TRUE(eventually(std::not_fn(isCompiling))); }

  static Lines linesWith(std::string_view phrase, const std::string &text) {
    Lines lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);)
      if (line.find(phrase) != std::string::npos) lines.push_back(line);
    return lines;
  }

  TemporaryFolder folder;
};

} // namespace trefoil::test
