// What a build must not do to the process around it.
#include "compiler/frontend/program_test.h"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <thread>

namespace trefoil::test {
namespace {

struct BuildingProcess : ProgramTest {
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  static void buildWhile(const std::atomic<bool> &goOn, std::atomic<int> &builds) {
    const std::string source = kernelWith(repeat("out[0] += sin((float)out[1]);", 100));
    const char *text = source.c_str();
    cl_context shared = context();
    clRetainContext(shared); // The fixture lets go of it at exit.
    for (; goOn; ++builds)
      check(tryBuild(create<Program>(clCreateProgramWithSource, shared, 1, &text, nullptr)));
    clReleaseContext(shared);
  }
};

TEST_F(BuildingProcess, ConstantsDoNotDependOnTheCallersRoundingMode) {
  std::fesetround(FE_UPWARD);
  const cl_int bits = valueOf("as_int(sqrt(2.0f))");
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(bits, 0x3fb504f3);
}

TEST_F(BuildingProcess, FindsHeadersInItsWorkingDirectoryAndNeedsNone) {
  const std::filesystem::path start = std::filesystem::current_path();
  {
    const TemporaryFolder folder;
    folder.write("value.h", "4");
    std::filesystem::current_path(folder.path);
    EXPECT_EQ(valueOf("\n#include \"value.h\"\n"), 4);
  }
  EXPECT_EQ(valueOf("5"), 5);
  std::filesystem::current_path(start);
}

TEST_F(BuildingProcess, MayExitWhileAnotherThreadBuilds) {
  const auto exitDuringBuilds = [] {
    static std::atomic<bool> goOn = true;
    static std::atomic<int> builds = 0;
    // Registered before the driver loads, this runs after all of the driver's own exit handlers.
    std::atexit([] {
      for (const int seen = builds; builds < seen + 3;)
        std::this_thread::yield();
      _exit(0);
    });
    alarm(60);
    std::thread([] { buildWhile(goOn, builds); }).detach();
    while (builds == 0)
      std::this_thread::yield();
    std::exit(1);
  };
  EXPECT_EXIT(exitDuringBuilds(), testing::ExitedWithCode(0), "^$");
}

TEST_F(BuildingProcess, MayForkWhileAnotherThreadBuilds) {
  ASSERT_EQ(valueOf("1"), 1);
  std::atomic<bool> goOn = true;
  std::atomic<int> builds = 0;
  std::thread builder([&] { buildWhile(goOn, builds); });
  for (int round = 0; round < 20; ++round) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      _exit(tryBuild(createProgram(kernelWith(""))));
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  goOn = false;
  builder.join();
}

} // namespace
} // namespace trefoil::test
