// A build that is refused, or runs out of memory, gives its memory back, and the next one works.
#include "compiler/memory/failing_allocator.h"
#include "compiler/spirv/spirv_test.h"
#include "guest/guest_test.h"

#include <malloc.h>
#include <regex>
#include <sys/resource.h>
#include <sys/wait.h>

namespace trefoil::test {
namespace {

using testing::HasSubstr;

struct FailedBuild : SpirvTest {
  /// Freed blocks are overwritten, so that nothing can go on using one unnoticed.
  static void SetUpTestSuite() { mallopt(M_PERTURB, 0xa5); }
  static void TearDownTestSuite() { mallopt(M_PERTURB, 0); }

  static long heapKib() {
    const struct mallinfo2 heap = mallinfo2();
    return static_cast<long>((heap.uordblks + heap.hblkhd) >> 10);
  }

  static long openFiles() {
    return std::ranges::distance(std::filesystem::directory_iterator("/proc/self/fd"));
  }

  static void expectRefusalCostsNothing(const std::string &source, const char *cause) {
    SCOPED_TRACE(source.substr(0, 60));
    EXPECT_EQ(valueOf("1"), 1);
    const long before = heapKib();
    EXPECT_THAT(buildFailure(source), HasSubstr(cause));
    EXPECT_LT(heapKib() - before, 100);
    EXPECT_EQ(valueOf("2"), 2);
  }

  /// TREFOIL_STRESS_FAILURES asks for a closer sweep.
  static long failureCount() {
    const char *count = std::getenv("TREFOIL_STRESS_FAILURES");
    return count ? std::stol(count) : 40;
  }

  /// Fails allocations all through `attempt`, one in each call.
  static void expectFailuresCostNothing(const std::function<cl_int()> &attempt) {
    ASSERT_EQ(attempt(), CL_SUCCESS);
    failCompilerAllocation(0);
    ASSERT_EQ(attempt(), CL_SUCCESS);
    const long allocations = compilerAllocations(), heap = heapKib(), files = openFiles();
    const long count = std::min(failureCount(), allocations);
    long failed = 0;
    for (long index = 1; index <= count; ++index) {
      failCompilerAllocation(allocations * index / count);
      const cl_int status = attempt();
      EXPECT_THAT(status, testing::AnyOf(CL_SUCCESS, CL_OUT_OF_HOST_MEMORY));
      failed += status != CL_SUCCESS;
    }
    failCompilerAllocation(0);
    EXPECT_GT(failed, count / 2);
    EXPECT_EQ(attempt(), CL_SUCCESS);
    EXPECT_LT(heapKib() - heap, 200) << "see the rules in compiler_thread.h";
    EXPECT_EQ(openFiles(), files);
  }

  /// Launches `k`, which must give 7.
  static cl_int tryLaunch(cl_program program) {
    const Kernel kernel = kernelNamed(program, "k");
    const auto out = zeros<cl_int>(1);
    setArguments(kernel, out);
    const cl_int status = clEnqueueTask(queue(), kernel, 0, nullptr, nullptr);
    if (status == CL_SUCCESS) {
      EXPECT_EQ(read(out)[0], 7);
    }
    return status;
  }

  const std::string source = kernelWith("out[0] = 7 + (int)sin((float)out[0]);");
};

TEST_F(FailedBuild, ASourceBeyondALimitCostsNoMemory) {
  constexpr size_t kDepth = 200'000;
  expectRefusalCostsNothing(kernelWith("int x = 1; *out = x" + repeat("+x", kDepth) + ";"),
                            "100000 tokens");
  expectRefusalCostsNothing(kernelWith("*out = " + repeat("!", kDepth) + "1;"), "too deeply");
  expectRefusalCostsNothing("#if " + repeat("!", kDepth) + "1\n#endif", "too deeply");
  expectRefusalCostsNothing(kernelWith(repeat("{", 2000) + repeat("}", 2000)), "nesting");
  expectRefusalCostsNothing("#include __FILE__", "error");
  expectRefusalCostsNothing(kernelWith("int a[1 << 25]; a[*out] = 1; *out = a[1];"), "private");
}

TEST_F(FailedBuild, MacrosThatExpandWithoutEndCostNoMemory) {
  std::string macros = "#define M0\n";
  for (int level = 1; level < 10; ++level)
    macros += fmt::format("#define M{}{}\n", level, repeat(fmt::format(" M{}", level - 1), 10));
  expectRefusalCostsNothing(macros + "M9", "20000000 tokens");
}

TEST_F(FailedBuild, AnAllocationMayFailAnywhereInClang) {
  const TemporaryFolder folder;
  folder.write("seven.h", source);
  expectFailuresCostNothing(
      [&] { return tryBuild(createProgram("#include <seven.h>"), "-I " + folder.path.string()); });
}

TEST_F(FailedBuild, AnAllocationMayFailAnywhereInTheLinker) {
  const Program caller = compile("int f(void);" + kernelWith("*out = f();"));
  const Program callee =
      compile("global int v = 7; int f(void) { return v++; }", {}, "-cl-std=CL2.0");
  expectFailuresCostNothing([&] {
    cl_int status = CL_SUCCESS;
    tryLink({caller, callee}, "", status);
    return status;
  });
}

TEST_F(FailedBuild, AnAllocationMayFailAnywhereInReadingSpirv) {
  const Words il = assemble(Assembly{.body = "%result = OpIAdd %int %3 %4"});
  expectFailuresCostNothing([&] { return tryBuild(fromIl(il)); });
}

TEST_F(FailedBuild, AnAllocationMayFailAnywhereInGeneratingCode) {
  const std::string binary = binaryOf(buildProgram(source));
  expectFailuresCostNothing([&] { return tryLaunch(loadAndBuild(binary)); });
}

// LLVM cannot select another processor's instruction.
TEST_F(FailedBuild, AFatalErrorOfTheCodeGeneratorCostsNoMemory) {
  const Program program = buildProgram(R"(int f(void) __asm__("llvm.amdgcn.workitem.id.x");)" +
                                       kernelWith("*out = f();"));
  EXPECT_EQ(tryLaunch(program), CL_OUT_OF_RESOURCES);
  const long before = heapKib();
  for (int round = 0; round < 3; ++round)
    EXPECT_EQ(tryLaunch(loadAndBuild(binaryOf(program))), CL_OUT_OF_RESOURCES);
  EXPECT_LT(heapKib() - before, 100);
  EXPECT_EQ(resultOf(source), 7);
}

TEST_F(FailedBuild, ThreadsWhoseBuildsFailDoNotDisturbEachOther) {
  const std::string refused = kernelWith("*out = 1" + repeat("+1", 60'000) + ";");
  std::array<std::jthread, 4> threads;
  for (std::jthread &thread : threads)
    thread = std::jthread([&] {
      for (int round = 0; round < 3; ++round) {
        EXPECT_THAT(buildFailure(refused), HasSubstr("100000 tokens"));
        EXPECT_EQ(resultOf(source), 7);
      }
    });
}

// The first job also makes LLVM's static variables, which must outlast it.
TEST_F(FailedBuild, TheFirstBuildAndLaunchOfAProcessMayFailAnywhere) {
  const auto attempt = [&] {
    const Program program = createProgram(source);
    const cl_int status = tryBuild(program);
    return status == CL_SUCCESS ? tryLaunch(program) : status;
  };
  enum Outcome { Recovered, Wrong, NeverFailed };
  Guest::inNewProcess([&] {
    const long stride = std::max(40'000 / failureCount(), 1L);
    for (long number = 1;; number += stride) {
      const pid_t child = fork();
      if (child == 0) {
        alarm(60);
        failCompilerAllocation(number);
        attempt();
        if (compilerAllocations() < number) _exit(NeverFailed);
        _exit(attempt() == CL_SUCCESS && !HasFailure() ? Recovered : Wrong);
      }
      int status = -1;
      waitpid(child, &status, 0);
      if (status == W_EXITCODE(NeverFailed, 0) && number > 1) break;
      ASSERT_EQ(status, W_EXITCODE(Recovered, 0)) << "allocation " << number;
    }
  });
}

TEST_F(FailedBuild, ASmallBuildWorksAfterOneThatMetTheCapOnAddressSpace) {
  Guest::inNewProcess([] {
    EXPECT_EQ(valueOf("1"), 1);
    const rlim_t bytes = (Guest::processStatus("VmSize:") << 10) + (600 << 20);
    const rlimit cap{bytes, bytes};
    ASSERT_EQ(setrlimit(RLIMIT_AS, &cap), 0);
    const Program large = createProgram("constant int table[20000000] = {[19999999] = 1};" +
                                        kernelWith("out[0] = table[out[1]];"));
    const long before = heapKib();
    EXPECT_EQ(tryBuild(large), CL_OUT_OF_HOST_MEMORY);
    EXPECT_LT(heapKib() - before, 100);
    EXPECT_EQ(valueOf("2"), 2);
  });
}

// A block that is freed behind the hooks' backs would be freed once more with an abandoned job.
// Give a new import a hook in src/compiler/allocation_hooks.cpp, or do without it.
TEST_F(FailedBuild, TheCompilerImportsNothingThatFreesItsBlocksUnseen) {
  const std::regex hooked("(_ZdlPvm?(St11align_val_t)?|_ZdaPvm?)(@.*)?");
  // Any other operator delete, a path's or a string's functions, a thread_local's destructor.
  const std::regex frees(
      "(_Zd[la]|_ZNSt10filesystem|_ZNSt7__cxx1112basic_stringIc|__cxa_thread_atexit).*");
  // NOLINTNEXTLINE(bugprone-command-processor)
  FILE *listing = popen(TREFOIL_NM " -Du --format=just-symbols '" TREFOIL_COMPILER "'", "r");
  ASSERT_TRUE(listing);
  int hookedCount = 0;
  for (std::array<char, 4096> line; fgets(line.data(), line.size(), listing);) {
    const std::string symbol(line.data(), std::strcspn(line.data(), "\n"));
    if (std::regex_match(symbol, hooked))
      ++hookedCount;
    else
      EXPECT_FALSE(std::regex_match(symbol, frees)) << symbol;
  }
  EXPECT_EQ(pclose(listing), 0);
  EXPECT_GT(hookedCount, 0);
}

} // namespace
} // namespace trefoil::test
