#include "compiler/driver/plan_search.h"

#include <gmock/gmock.h>

namespace trefoil::compiler {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

Plan planOf(unsigned width, unsigned rows, double estimate) {
  Plan plan;
  std::tie(plan.width, plan.rows, plan.cyclesPerItem) = std::tuple(width, rows, estimate);
  return plan;
}

/// Runs a search to its end, and returns what it has tried.
std::vector<size_t> settle(PlanSearch &search, const std::vector<double> &times,
                           bool isExhaustive) {
  std::vector<size_t> tried;
  while (const std::optional<size_t> next = search.next(isExhaustive)) {
    tried.push_back(*next);
    const double ratio = times[*next] / times[search.best()];
    search.conclude(*next, ratio < 1, ratio);
    if (tried.size() > times.size()) break;
  }
  return tried;
}

TEST(PlanSearch, OnlyAnExhaustiveOneTriesAHopelessCandidate) {
  const std::vector plans{planOf(16, 1, 1), planOf(8, 1, 1.2), planOf(4, 1, 50)};
  PlanSearch usual(plans), exhaustive(plans);
  EXPECT_THAT(settle(usual, {1, 0.5, 0.1}, false), ElementsAre(1));
  EXPECT_EQ(usual.best(), 1);
  EXPECT_THAT(settle(exhaustive, {1, 0.5, 0.1}, true), ElementsAre(1, 2));
  EXPECT_EQ(exhaustive.best(), 2);
}

TEST(PlanSearch, AMeasurementCorrectsTheEstimatesOfSimilarPlans) {
  const std::vector plans{planOf(16, 1, 1), planOf(16, 4, 1.1), planOf(8, 1, 1.5),
                          planOf(16, 8, 2)};
  PlanSearch rowsGain(plans), rowsLose(plans);
  EXPECT_THAT(settle(rowsGain, {1, 0.6, 1.5, 0.5}, false), ElementsAre(1, 3));
  EXPECT_THAT(settle(rowsLose, {1, 3, 1.5, 4}, false), ElementsAre(1, 2));
}

TEST(PlanSearch, ItSettlesBeforeItHasTriedDozensOfEqualPlans) {
  PlanSearch search(std::vector(100, planOf(16, 1, 1)));
  EXPECT_LT(settle(search, std::vector(100, 1.0), false).size(), 50);
}

TEST(PlanSearch, ARestoredOneGoesOnWhereTheOtherStopped) {
  const std::vector plans{planOf(16, 1, 1), planOf(8, 1, 1), planOf(32, 1, 1), planOf(4, 1, 1)};
  PlanSearch first(plans), second(plans), other({plans[0]});
  first.conclude(2, /*hasWon=*/true, 0.9);
  second.restore(first.save());
  EXPECT_EQ(second.best(), 2);
  EXPECT_THAT(settle(second, {1, 1, 0.9, 1}, true), UnorderedElementsAre(1, 3));
  other.restore(first.save());
  EXPECT_EQ(other.best(), 0);
}

} // namespace
} // namespace trefoil::compiler
