#include "compiler/plans/plan_test.h"

namespace trefoil::test {
namespace {

using testing::ElementsAre;
using testing::EndsWith;

struct Trials : PlanTest {
  /// Launches a kernel whose results would show any change in rounding, until `isEnough` says so.
  static void launchUntil(const std::function<bool()> &isEnough, const std::string &comment = "") {
    constexpr size_t kItems = 4099;
    const auto kernel = build(R"(kernel void f(global uint *out, global const uint *trips) {
      float x = get_global_id(0);
      for (uint k = 0; k < *trips; k++) x = x * 0.999f + 1.3f;
      out[get_global_id(0)] = as_uint(x);
    })" + comment);
    const auto trips = buffer<cl_uint>({4000});
    std::vector<cl_uint> first;
    ASSERT_TRUE(eventually([&] {
      const auto out = zeros<cl_uint>(kItems);
      run(kernel, {.global = kItems}, out, trips);
      if (first.empty()) first = read(out);
      EXPECT_TRUE(read(out) == first);
      return isEnough() || HasFailure();
    }));
  }

  void settle(Environment settings) const {
    settings.insert({"TREFOIL_TUNE", "all"});
    inChild(settings, [&] { launchUntil([&] { return reports("settled on"); }); });
  }
  std::string winner() const { return planIn(linesWith("settled on", report()).at(0)); }
  size_t trials() const { return linesWith("f: trial ", report()).size(); }
};

TEST_F(Trials, AllCandidatesAreTriedOnceAndGiveTheSameBits) {
  settle({});
  const size_t candidates = linesWith("  candidate ", report()).size() / variants().size();
  EXPECT_GE(candidates, 3);
  EXPECT_EQ(trials(), candidates - 1);
  EXPECT_EQ(planIn(variants().back()), winner());
}

TEST_F(Trials, AForcedPlanHasNone) {
  settle({{"TREFOIL_PLAN", "width=4,loops=depth-first"}});
  EXPECT_EQ(trials(), 0);
}

TEST_F(Trials, TheNextProcessStartsWithTheWinner) {
  settle({{"TREFOIL_CACHE", "on"}});
  const std::string plan = winner();
  inChild({{"TREFOIL_CACHE", "on"}}, [] { launchUntil([] { return true; }); });
  EXPECT_THAT(variants(), ElementsAre(EndsWith(plan)));
  settle({{"TREFOIL_CACHE", "on"}});
  EXPECT_EQ(winner(), plan);
  EXPECT_EQ(trials(), 0);
}

TEST_F(Trials, TheWinnerAlsoServesAnotherBuildOfTheSameKernel) {
  settle({{"TREFOIL_CACHE", "on"}});
  const std::string plan = winner();
  inChild({{"TREFOIL_CACHE", "on"}, {"TREFOIL_TUNE", "all"}},
          [&] { launchUntil([&] { return reports("settled on"); }, "\nvoid unused(void) {}"); });
  EXPECT_EQ(winner(), plan);
  EXPECT_EQ(trials(), 0);
}

TEST_F(Trials, AKernelThatStaysHotGetsThemUnlessTheyAreOff) {
  inChild({}, [&] {
    int launches = 0;
    launchUntil([&] { return ++launches, trials() > 0; });
    folder.write("launches", std::to_string(launches));
  });
  inChild({{"TREFOIL_TUNE", "off"}}, [&] {
    launchUntil([&, left = 2 * std::stoi(readFile(folder.path / "launches"))]() mutable {
      return --left <= 0 && hasUsedHighEffort();
    });
  });
  EXPECT_EQ(trials(), 0);
}

TEST_F(Trials, ThreadsThatShareAKernelsCodeGetTheirOwnResults) {
  inChild({{"TREFOIL_TUNE", "all"}}, [&] {
    const auto program = buildProgram(sumKernel());
    const auto launchAll = [&](cl_int n) {
      Sums sums;
      const auto kernel = kernelNamed(program, "f");
      EXPECT_TRUE(eventually([&] {
        for (const size_t items : {kSmall, kSmall + n, kLarge - n})
          sums.enqueue(kernel, items, n);
        EXPECT_TRUE(sums.areRight());
        return reports("settled on") || HasFailure();
      }));
    };
    std::array<std::jthread, 4> threads;
    for (cl_int n = 1; std::jthread &thread : threads)
      thread = std::jthread(launchAll, n++);
  });
}

TEST_F(Trials, TheyRunInQueuedReplaysOfACommandBuffer) {
  inChild({{"TREFOIL_TUNE", "all"}}, [&] {
    Sums sums;
    const auto kernel = build(sumKernel());
    setArguments(kernel, sums.out, sums.in, cl_int{3});
    const auto commands = newCommands();
    recordLaunch(commands, kernel, {.global = kLarge});
    recordLaunch(commands, kernel, {.global = kLarge});
    finalize(commands);
    EXPECT_TRUE(eventually([&] {
      for (int run = 0; run < 10; ++run) {
        replay(commands);
        sums.expect(kLarge, 6);
      }
      check(clFinish(queue()));
      return reports("settled on");
    }));
    EXPECT_TRUE(sums.areRight());
  });
  EXPECT_GT(trials(), 0);
}

} // namespace
} // namespace trefoil::test
