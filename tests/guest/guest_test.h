#pragma once

#include "support/host_test.h"

#include <filesystem>
#include <fstream>

namespace trefoil::test {

struct Guest : HostTest {
  /// Runs `body` in a new process, which has not loaded the driver, and leaves it through exit().
  /// The process must print `expectedErrors` (a regular expression) on stderr.
  static void inNewProcess(const std::function<void()> &body, const char *expectedErrors = "^$") {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const auto child = [&] {
      alarm(600);
      body();
      const testing::TestResult &result =
          *testing::UnitTest::GetInstance()->current_test_info()->result();
      for (int part = 0; part < result.total_part_count(); ++part)
        std::cerr << result.GetTestPartResult(part);
      std::exit(HasFailure());
    };
    EXPECT_EXIT(child(), testing::ExitedWithCode(0), expectedErrors);
  }

  /// Builds and runs a kernel on all threads, and returns whether its results are right.
  static bool kernelWorks() {
    constexpr size_t kCount = 1 << 16;
    const auto out = zeros<cl_uint>(kCount);
    run(build("kernel void f(global uint *v) { v[get_global_id(0)] = 3 * get_global_id(0); }"),
        {.global = kCount, .local = 16}, out);
    return std::ranges::all_of(read(out),
                               [next = 0U](cl_uint value) mutable { return value == 3 * next++; });
  }

  /// A number in /proc/self/status, such as "Threads:", or "VmRSS:" in KiB.
  static long processStatus(std::string_view field) {
    std::ifstream status("/proc/self/status");
    long value = -1;
    for (std::string word; status >> word;)
      if (word == field) status >> value;
    return value;
  }

  static std::vector<pid_t> threadIds() {
    std::vector<pid_t> ids;
    for (const auto &entry : std::filesystem::directory_iterator("/proc/self/task"))
      ids.push_back(std::stoi(entry.path().filename()));
    return ids;
  }
};

} // namespace trefoil::test
