// The driver against the oracle, under several plans and efforts and for several CPUs.
#include "check/survey.h"

#include <gtest/gtest.h>

namespace trefoil::generator {
namespace {

TEST(GeneratedKernels, AgreeWithTheOracleInEveryKindAndPlan) {
  Survey survey{.spreads = true, .secondsEach = 120};
  Tally tally;
  survey.run(0, 400, tally, [](const std::string &failure) {
    ADD_FAILURE() << failure << "For a small kernel, run: trefoil-generate shrink --spread SEED";
  });
  for (Kind kind : survey.mix.kinds)
    EXPECT_GT(tally.kinds.at(std::string(kKindNames[int(kind)])), 0U) << kKindNames[int(kind)];
  for (const auto &[plan, seeds] : tally.plans)
    EXPECT_GT(seeds, 0U) << "no seed reaches this plan: " << plan;
}

} // namespace
} // namespace trefoil::generator
