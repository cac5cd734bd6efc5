// Exit, release, fork and failure while code is compiled in the background.
#include "compiler/memory/failing_allocator.h"
#include "compiler/plans/plan_test.h"

#include <malloc.h>

namespace trefoil::test {
namespace {

struct Interruption : PlanTest {
  /// From before a background compile has begun until about when it ends.
  static constexpr std::array kMoments{0, 1, 3, 8, 20, 50};

  /// Returns that many milliseconds after it has made the driver order better code.
  static void startCompile(cl_kernel kernel, Sums &sums, int milliseconds) {
    const auto gate = userEvent();
    sums.enqueue(kernel, kSmall, 3, {gate});
    const auto last = sums.enqueue(kernel, kLarge, 3);
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    check(waitFor(last));
    std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
  }

  void expectBetterCode(cl_kernel kernel, Sums &sums) const {
    EXPECT_TRUE(eventually([&] {
      sums.launch(kernel, kLarge, 3);
      return hasUsedHighEffort();
    }));
    EXPECT_TRUE(sums.areRight());
  }
};

TEST_F(Interruption, TheProcessCanExit) {
  for (const int moment : kMoments)
    inChild({{"TREFOIL_CACHE", moment % 2 ? "off" : "on"}, {"TREFOIL_TRACE", timelinePath()}}, [&] {
      Sums sums;
      const auto program = buildProgram(sumKernel() + sumKernel(fmt::format("g{}", moment)));
      const auto kernel = kernelNamed(program, "f");
      startCompile(kernel, sums, moment);
      std::exit(HasFailure());
    });
}

TEST_F(Interruption, AProgramCanBeReleasedWithItsVariablesAndItsGuesses) {
  inChild({{"TREFOIL_THREADS", "4"}}, [&] {
    mallopt(M_PERTURB, 0xa5); // Memory is spoiled when it is freed.
    Sums sums;
    const std::string source = "global uint zero;\n" + sumKernel("f", "out[i] += zero;") +
                               sumKernel("g", "zero = n;") + sumKernel("h");
    for (const int moment : kMoments)
      startCompile(kernelNamed(buildProgram(source, "-cl-std=CL2.0"), "f"), sums, moment);
    awaitCompiles();
    EXPECT_TRUE(sums.areRight());
  });
}

TEST_F(Interruption, AForkedChildGetsTheBetterCodeAndItsParentGoesOn) {
  for (const int moment : kMoments)
    inChild({}, [&] {
      Sums sums;
      const auto kernel = build(sumKernel());
      startCompile(kernel, sums, moment);
      inFork([&] { expectBetterCode(kernel, sums); });
      awaitCompiles();
      sums.launch(kernel, kLarge, 3);
      EXPECT_TRUE(sums.areRight());
    });
}

TEST_F(Interruption, AForkedChildFinishesTheTrials) {
  inChild({{"TREFOIL_TUNE", "all"}}, [&] {
    Sums sums;
    const auto kernel = build(sumKernel());
    sums.launch(kernel, kLarge, 3); // Its end orders the first challenger.
    inFork([&] {
      EXPECT_TRUE(eventually([&] {
        sums.launch(kernel, kLarge, 3);
        return reports("settled on");
      }));
      EXPECT_TRUE(sums.areRight());
    });
  });
}

TEST_F(Interruption, ACompileThatLacksMemoryFailsNoLaunchAndIsTriedAgain) {
  inChild({}, [&] {
    constexpr long kDoomed = 1000;
    Sums sums;
    const auto kernel = build(sumKernel());
    const auto gate = userEvent();
    sums.enqueue(kernel, kSmall, 3, {gate});
    failCompilerAllocation(kDoomed);
    sums.enqueue(kernel, kLarge, 3);
    awaitCompiles();
    EXPECT_GE(compilerAllocations(), kDoomed);
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    expectBetterCode(kernel, sums);
  });
}

} // namespace
} // namespace trefoil::test
