#include "compiler/driver/assumptions.h"

#include <gmock/gmock.h>

#include <deque>
#include <random>

namespace trefoil::compiler {
namespace {

/// A kernel with two integer arguments that matter, which observes its group.
class Variants : public ::testing::Test {
protected:
  Variants() {
    traits.steeringArguments = 0b11;
    traits.steeringGlobalSize.fill(true);
    traits.observesGroups = traits.cooperates = true;
  }

  const Specialization &variantFor(std::array<std::uint32_t, 2> values, LaunchRequest request) {
    request.arguments = std::as_bytes(std::span(values));
    LaunchFacts launch(request, signature, traits);
    for (const Specialization *variant : made)
      if (launch.satisfies(*variant) && !launch.outgrows(*variant)) return *variant;
    const Specialization &facts = storage.emplace_back(assumptions.tuned(launch.exactFacts()));
    made.push_back(&facts);
    EXPECT_TRUE(launch.satisfies(facts));
    return facts;
  }

  Specialization exactFacts(std::array<std::uint32_t, 2> values) const {
    return LaunchFacts({.arguments = std::as_bytes(std::span(values))}, signature, traits)
        .exactFacts();
  }

  KernelSignature signature{
      .arguments = {{ArgumentKind::Value, 0, 4}, {ArgumentKind::Value, 4, 4}}};
  KernelTraits traits;
  std::deque<Specialization> storage;
  Assumptions assumptions{traits, 16};
  llvm::SmallVector<const Specialization *> &made = assumptions.earlier;
};

TEST_F(Variants, AnArgumentThatChangesIsGivenUpAndAStableOneKept) {
  EXPECT_EQ(variantFor({7, 1}, {}).arguments.size(), 2U);
  EXPECT_THAT(variantFor({7, 2}, {}).arguments, ::testing::ElementsAre(KnownArgument{0, 4, 7}));
  variantFor({7, 3}, {});
  EXPECT_EQ(made.size(), 2U);
}

TEST_F(Variants, OverlappingBuffersGetAVariantOfTheirOwn) {
  std::array<std::byte, 64> memory{};
  MemoryExtent apart[] = {{memory.data(), 32}, {memory.data() + 32, 32}};
  MemoryExtent overlapping[] = {{memory.data() + 31, 32}, {memory.data(), 32}};
  EXPECT_TRUE(variantFor({}, {.extents = apart}).disjointBuffers);
  EXPECT_FALSE(variantFor({}, {.extents = overlapping}).disjointBuffers);
}

TEST_F(Variants, ASizeThatKeepsDoublingNeedsTwo) {
  traits = {};
  for (std::uint64_t size = 1; size <= 1024; size *= 2)
    variantFor({}, {.globalSize = {size, 1, 1}});
  EXPECT_EQ(made.size(), 2U);
}

TEST_F(Variants, ASizeThatKeepsHalvingNeedsTwo) {
  traits = {};
  for (std::uint64_t size = 1024; size > 0; size /= 2)
    variantFor({}, {.globalSize = {size, 1, 1}});
  EXPECT_EQ(made.size(), 2U);
}

TEST_F(Variants, OneServesAnyNumberOfCooperatingGroups) {
  traits.steeringGlobalSize = {};
  for (std::uint64_t groups : {4, 1, 1000})
    variantFor({}, {.globalSize = {8 * groups, 1, 1}, .localSize = Size3{8, 1, 1}});
  EXPECT_EQ(made.size(), 1U);
}

TEST_F(Variants, OneServesAllSizesAndArgumentsOfAHugeKernel) {
  traits.observesGroups = traits.cooperates = false;
  traits.isHuge = true;
  for (std::uint32_t size : {4, 1, 1000})
    variantFor({size, size}, {.globalSize = {size, 1, 1}});
  EXPECT_EQ(made.size(), 1U);
}

TEST_F(Variants, AGeneralOneServesOtherSizesAndScalars) {
  const std::array<std::uint32_t, 2> first{7, 1}, second{8, 2};
  auto launch = [&](const auto &values, std::uint64_t size) {
    return LaunchFacts({.arguments = std::as_bytes(std::span(values)),
                        .globalSize = {size, 1, 1},
                        .localSize = Size3{5, 1, 1}},
                       signature, traits);
  };
  EXPECT_TRUE(launch(second, 1005).satisfies(assumptions.general(launch(first, 20480))));
  EXPECT_FALSE(
      launch(second, 1005).satisfies(assumptions.tuned(launch(first, 20480).exactFacts())));
}

TEST_F(Variants, ATallyKeepsTheScalarsThatRepeat) {
  FactTally tally;
  for (std::uint32_t step = 0; step < 100; ++step)
    tally.add(exactFacts({7, step}), 1);
  EXPECT_THAT(tally.take().arguments, ::testing::ElementsAre(KnownArgument{0, 4, 7}));
  tally.add(exactFacts({7, 1}), 1);
  EXPECT_THAT(tally.take().arguments, ::testing::IsEmpty());
}

TEST_F(Variants, ATallyIgnoresLaunchesThatTakeLittleOfTheTime) {
  FactTally tally;
  Specialization inPlace = exactFacts({7, 1});
  inPlace.disjointBuffers = false;
  for (int launch = 0; launch < 10; ++launch) {
    tally.add(inPlace, 0.01);
    tally.add(exactFacts({7, 1}), 1);
  }
  EXPECT_TRUE(tally.take().disjointBuffers);
}

TEST_F(Variants, TheirNumberStaysSmallWhateverTheLaunches) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): runs must repeat.
  for (int launch = 0; launch < 10000; ++launch) {
    LaunchRequest request{.dimensions = 3, .localSize = Size3{}};
    for (unsigned d = 0; d < 3; ++d) {
      (*request.localSize)[d] = 1 + random() % 16;
      request.globalSize[d] = (*request.localSize)[d] * (1 + random() % 100);
      request.globalOffset[d] = random() % 2;
    }
    variantFor({std::uint32_t(random()), std::uint32_t(random() % 3)}, request);
  }
  EXPECT_LE(made.size(), 12U);
}

} // namespace
} // namespace trefoil::compiler
