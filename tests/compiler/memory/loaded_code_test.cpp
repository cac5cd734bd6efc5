// The code and variables of many programs share the process's mappings, and nothing else.
#include "compiler/frontend/program_test.h"
#include "guest/guest_test.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <malloc.h>

namespace trefoil::test {
namespace {

struct LoadedCode : ProgramTest {
  /// Runs `body` in a new process that has a cache, so that a binary is compiled only once.
  static void withCache(const std::function<void()> &body) {
    Guest::inNewProcess([&] {
      const TemporaryFolder cache;
      setenv("TREFOIL_CACHE", "on", 1);
      setenv("XDG_CACHE_HOME", cache.path.c_str(), 1);
      body();
    });
  }

  /// Its kernel gives 0, 1, 2 and so on. It has code, constants and variables.
  static std::string counterBinary() {
    return binaryOf(
        buildProgram("constant int steps[] = {1, 2, 3}; global int count;" +
                         kernelWith("int step = steps[*out]; *out = count; count += step;"),
                     "-cl-std=CL2.0"));
  }

  static Program startCounter(const std::string &binary) {
    Program program = loadAndBuild(binary);
    EXPECT_EQ(resultOf(program), 0);
    return program;
  }

  static long mappingCount() { return std::ranges::count(readFile("/proc/self/maps"), '\n'); }

  /// TREFOIL_STRESS_PROGRAMS asks for more.
  static size_t programCount() {
    const char *count = std::getenv("TREFOIL_STRESS_PROGRAMS");
    return count ? std::stoul(count) : 3000;
  }
};

TEST_F(LoadedCode, ThousandsOfProgramsTakeFewMappingsAndGiveThemBack) {
  withCache([] {
    mallopt(M_ARENA_MAX, 1); // A worker that starts late would map 64 MiB of its own.
    const std::string binary = counterBinary();
    startCounter(binary);
    std::vector<Program> programs(programCount());
    const long before = mappingCount(), allowed = 30 + std::ssize(programs) / 100;
    std::ranges::generate(programs, [&] { return startCounter(binary); });
    EXPECT_LT(mappingCount() - before, allowed);
    EXPECT_THAT(readFile("/proc/self/maps"), testing::Not(testing::HasSubstr(" rwx")));
    const long full = Guest::processStatus("VmSize:");

    for (size_t index = 0; index < programs.size(); index += 2)
      programs[index] = {};
    EXPECT_LT(mappingCount() - before, allowed);

    // New programs fill the holes, and find their variables zero.
    for (size_t index = 0; index < programs.size(); index += 2)
      programs[index] = startCounter(binary);
    EXPECT_LT(mappingCount() - before, allowed);
    EXPECT_LT(Guest::processStatus("VmSize:") - full, 2 * std::ssize(programs));
    for (const Program &program : programs)
      ASSERT_EQ(resultOf(program), 1);

    programs.clear();
    EXPECT_GT(full - Guest::processStatus("VmSize:"), 4 * programCount());
  });
}

TEST_F(LoadedCode, VariablesMayBeLargerThanAChunkAndAlignedBeyondAPage) {
  EXPECT_EQ(resultOf("global char big[40 << 20] __attribute__((aligned(65536)));" +
                         kernelWith("char *volatile start = big; start[sizeof big - 1] += 3;"
                                    "*out = (size_t)start % 65536 + start[sizeof big - 1];"),
                     "-cl-std=CL2.0"),
            3);
}

TEST_F(LoadedCode, AKernelRunsWhileItsNeighboursComeAndGo) {
  withCache([] {
    const std::string binary = counterBinary();
    const Program counter = startCounter(binary);
    std::atomic<bool> isDone = false;
    const std::jthread loader([&] {
      for (int round = 0; round < 1000; ++round)
        startCounter(binary);
      isDone = true;
    });
    for (cl_int expected = 1; !isDone; ++expected)
      ASSERT_EQ(resultOf(counter), expected);
  });
}

TEST_F(LoadedCode, AChildForkedWhileCodeIsLoadedHasItsOwnCopyOfEverything) {
  withCache([] {
    const std::string binary = counterBinary();
    Program counter = startCounter(binary);
    const std::jthread loader([&](const std::stop_token &stop) {
      while (!stop.stop_requested())
        loadAndBuild(binary);
    });
    for (cl_int expected = 1; expected <= 100; ++expected) {
      const pid_t child = fork();
      if (child == 0) {
        alarm(60);
        EXPECT_EQ(resultOf(counter), expected);
        counter = {};
        counter = startCounter(binary);
        _exit(HasFailure());
      }
      int status = -1;
      waitpid(child, &status, 0);
      ASSERT_EQ(status, 0);
      ASSERT_EQ(resultOf(counter), expected);
    }
  });
}

} // namespace
} // namespace trefoil::test
