// The benchmark's result check and its arithmetic.
#include "harness/results.h"
#include "workloads/workload.h"

#include <gmock/gmock.h>

namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr size_t kSize = 100'000;

/// A check of ones in which the element `at` holds `value` instead.
auto checkWith(size_t at, double value, Tolerance tolerance) {
  return [=] {
    expect(
        kSize, [=](size_t i) { return i == at ? value : 1; }, [](size_t) { return 1; }, tolerance);
  };
}

TEST(ResultCheck, AcceptsOnlyErrorsWithinTheTolerance) {
  EXPECT_NO_THROW(checkWith(0, 1.0009, {1e-3})());
  EXPECT_THAT(checkWith(0, 1.002, {1e-3}),
              ThrowsMessage<std::runtime_error>(HasSubstr("element 0 is 1.002")));
}

TEST(ResultCheck, AlwaysComparesTheLastElement) {
  EXPECT_THROW(checkWith(kSize - 1, 2, {.samples = 1})(), std::runtime_error);
}

TEST(ResultCheck, FindsANanThatIsNotSampled) {
  EXPECT_THROW(checkWith(kSize / 2, NAN, {.samples = 1})(), std::runtime_error);
}

TEST(BenchmarkTable, TheGeometricMeanLeavesOutRowsThatAnyDriverFailed) {
  const Row mean = geometricMean({{"a", {1, 4}}, {"b", {4, 16}}, {"c", {100, NAN}}});
  EXPECT_EQ(mean.name, "Geometric mean of 2");
  EXPECT_DOUBLE_EQ(mean.values[0], 2);
  EXPECT_DOUBLE_EQ(mean.ratioTo(1), 4);
}

} // namespace
