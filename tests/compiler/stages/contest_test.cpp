#include "compiler/driver/contest.h"

#include <gtest/gtest.h>

#include <functional>

namespace trefoil::compiler {
namespace {

constexpr int kContests = 200;

/// Contests between made-up times.
struct Contests : testing::Test {
  /// The launch with this number, as the best code runs it undisturbed.
  using Program = std::function<Contest::Launch(unsigned)>;

  static Contest::Launch ofSize(double items) {
    return {false, std::uint64_t(items), items, 1e-9 * items};
  }

  /// Other load only ever adds time.
  double disturbance() {
    std::uniform_real_distribution<double> share;
    return 1 + 0.02 * share(random) + (share(random) < disturbedShare ? 4 * share(random) : 0);
  }

  /// `ratioOf` gives the challenger's true time for a launch, relative to the best code's.
  bool challengerWins(const std::function<double(const Contest::Launch &)> &ratioOf) {
    constexpr unsigned kEarlierLaunches = 100;
    double earlierSeconds = 0;
    for (unsigned number = 0; number < kEarlierLaunches; ++number)
      earlierSeconds += program(number).seconds;
    Contest contest(earlierSeconds / kEarlierLaunches);
    const unsigned first = random() % 1000;
    for (unsigned number = 0; number < 10'000; ++number) {
      Contest::Launch launch = program(first + number);
      launch.ranChallenger = contest.isChallengersTurn();
      launch.seconds *= disturbance() * (launch.ranChallenger ? ratioOf(launch) : 1);
      contest.add(launch);
      challengersLaunches += launch.ranChallenger;
      if (const auto verdict = contest.verdict()) return verdict->challengerWins;
    }
    ADD_FAILURE() << "the contest does not end";
    return false;
  }

  int winsAt(const std::function<double(const Contest::Launch &)> &ratioOf) {
    int wins = 0;
    for (int contest = 0; contest < kContests; ++contest)
      wins += challengerWins(ratioOf);
    return wins;
  }
  int winsAt(double ratio) {
    return winsAt([=](const Contest::Launch &) { return ratio; });
  }

  Program program = [](unsigned) { return ofSize(2e6); };
  double disturbedShare = 0;
  int challengersLaunches = 0;
  std::mt19937 random{1}; // NOLINT(bugprone-random-generator-seed): failures must repeat.
};

TEST_F(Contests, OnAQuietMachineASmallGainWinsAndATieLoses) {
  EXPECT_EQ(winsAt(0.93), kContests);
  EXPECT_EQ(winsAt(1.0), 0);
}

TEST_F(Contests, AFarSlowerChallengerGetsFewLaunches) {
  EXPECT_EQ(winsAt(2.0), 0);
  EXPECT_LE(challengersLaunches, 2 * kContests);
}

TEST_F(Contests, HeavyNoiseMisleadsFew) {
  for (const double share : {0.2, 0.5}) {
    disturbedShare = share;
    EXPECT_GE(winsAt(0.8), 0.85 * kContests) << share;
    EXPECT_LE(winsAt(1.2), 0.03 * kContests) << share;
    EXPECT_LE(winsAt(1.0), 0.05 * kContests) << share;
  }
}

TEST_F(Contests, SizesThatAlternateAreNotComparedWithEachOther) {
  disturbedShare = 0.2;
  for (const double items : {1e4, 2e6}) {
    program = [=](unsigned number) {
      Contest::Launch launch = ofSize(number % 2 ? items : 8 * items);
      if (number % 2) launch.seconds *= 3;
      return launch;
    };
    EXPECT_GE(winsAt(0.8), 0.9 * kContests) << items;
    EXPECT_LE(winsAt(1.2), 0.03 * kContests) << items;
  }
}

TEST_F(Contests, LaunchesThatNeverRepeatAreComparedBySize) {
  program = [](unsigned number) { return ofSize(2e6 + number); };
  EXPECT_EQ(winsAt(0.8), kContests);
  EXPECT_EQ(winsAt(1.2), 0);
}

TEST_F(Contests, AGainInManySmallLaunchesDoesNotOutweighALossInARareLargeOne) {
  program = [](unsigned number) { return ofSize(number % 10 == 0 ? 1e9 : 2e6); };
  EXPECT_EQ(winsAt([](const Contest::Launch &launch) { return launch.items > 1e8 ? 2 : 0.8; }), 0);
}

TEST(Contest, OnlyWhatTheChallengerLosesIsCharged) {
  Contest contest;
  EXPECT_EQ(contest.add({false, 0, 100, 1.0}), 0);
  EXPECT_DOUBLE_EQ(contest.add({true, 0, 100, 1.5}), 0.5);
  EXPECT_EQ(contest.add({true, 0, 100, 0.5}), 0);
}

} // namespace
} // namespace trefoil::compiler
