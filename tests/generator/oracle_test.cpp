// The judge itself: the oracle must refuse what is undefined, and failures must be noticed.
#include "check/device.h"
#include "check/isolate.h"
#include "check/plans.h"
#include "check/shrink.h"
#include "tree/cooperation.h"
#include "tree/print.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

namespace trefoil::generator {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// A kernel with `global char *out`, `local char tile[2]`, an `int` and three buffers of `int`s,
/// run as two groups of two.
struct Oracle : testing::Test {
  Sample run(const Block &body) {
    program.functions = {{.parameters = {0, 2, 3, 4}, .locals = {1, 5}, .body = body}};
    return {program, interpret(program)};
  }
  std::vector<std::uint8_t> output(const Block &body) {
    return run(body).expectations[0].at(0).after;
  }
  Stmt store(const Expr &value) const { return assign(element(out, id), convert(kChar, value)); }
  Stmt collective(std::string_view name, const Expr &value) const {
    auto found = std::ranges::find_if(collectives(), [&](const Collective &function) {
      return std::string_view(function.spelling).starts_with(name);
    });
    return {Stmt::Collective, {own, value, one}, {}, int(found - collectives().begin())};
  }
  std::string fault(const Block &body) {
    try {
      run(body);
      return "none";
    } catch (const InvalidProgram &error) {
      return error.what();
    }
  }

  Program program{.variables = {{"out", kChar, Space::Global, 1, Contents::Random},
                                {"tile", kChar, Space::Local, 2},
                                {"words", kInt, Space::Global, 1, Contents::Zero},
                                {"sums", kInt, Space::Global, 1, Contents::Zero},
                                {"found", kInt, Space::Global, 1, Contents::Zero},
                                {"own", kInt}},
                  .launches = {{.global = {4, 1, 1}, .local = {2, 1, 1}}}};
  Expr out = program.reference(0), tile = program.reference(1);
  Expr words = program.reference(2), sums = program.reference(3), own = program.reference(5);
  Expr zero = constant(kInt, 0), one = constant(kInt, 1);
  Expr id = workItem(Op::GlobalId, 0), lid = workItem(Op::LocalId, 0);
  Stmt share = assign(element(tile, lid), convert(kChar, id));
  Stmt takeNeighbours = assign(element(out, id), element(tile, lid ^ 1));
  Stmt barrier{Stmt::Barrier};
};

TEST_F(Oracle, ExchangesValuesAcrossABarrier) {
  EXPECT_THAT(output({share, barrier, takeNeighbours}), ElementsAre(1, 0, 3, 2));
}

TEST_F(Oracle, RefusesRacesWithinAndBetweenGroups) {
  EXPECT_EQ(fault({share, barrier, takeNeighbours, share}), "race");
  EXPECT_EQ(fault({barrier, assign(element(out, lid), constant(kChar, 1))}), "race");
}

TEST_F(Oracle, RefusesABarrierThatPartOfAGroupMisses) {
  EXPECT_THAT(fault({when(equal(lid, 0), {barrier})}), HasSubstr("barrier"));
}

TEST_F(Oracle, RefusesUndefinedValues) {
  EXPECT_EQ(fault({takeNeighbours}), "read of unset memory");
  EXPECT_EQ(fault({assign(element(tile, id), constant(kChar, 1))}), "out of bounds");
  EXPECT_EQ(fault({store(id / lid)}), "undefined division");
}

TEST_F(Oracle, WrapsSignedOverflow) {
  EXPECT_THAT(output({store(less(constant(kInt, INT32_MAX - 1) + id, 0))}),
              ElementsAre(0, 0, 1, 1));
}

TEST_F(Oracle, AcceptsUpdatesOnlyUnderOneLock) {
  Stmt add{Stmt::Update, {element(sums, zero), convert(kInt, id)}, {}, int(Op::Add)};
  EXPECT_THAT(run({{Stmt::Locked, {words}, {{add}}}}).expectations[0].at(3).after,
              ElementsAre(6, 0, 0, 0));
  EXPECT_EQ(fault({add}), "race");
  EXPECT_EQ(fault({{Stmt::Locked, {words + lid * 2}, {{add}}}}), "race");
}

TEST_F(Oracle, AFlagOrdersOnlyWhatCameBeforeIt) {
  Stmt publish{Stmt::Publish, {one, words + id}}, await{Stmt::Await, {own, words + (id ^ 1)}};
  EXPECT_THAT(output({share, publish, await, takeNeighbours}), ElementsAre(1, 0, 3, 2));
  EXPECT_EQ(fault({publish, share, await, takeNeighbours}), "race");
  EXPECT_EQ(fault({await, publish}), "deadlock");
}

TEST_F(Oracle, GroupsMayWaitOnlyForLowerOnes) {
  Stmt publish{Stmt::Publish, {one, words + id}}, await{Stmt::Await, {own, words + (id ^ 2)}};
  EXPECT_EQ(fault({publish, when(less(one, id), {await})}), "none");
  EXPECT_EQ(fault({publish, await}), "deadlock");
}

TEST_F(Oracle, RefusesResultsThatDependOnARace) {
  program.variables[4].isRacy = true;
  Expr found = element(program.reference(4), zero);
  Stmt raise = assign(found, one);
  EXPECT_EQ(fault({raise, {Stmt::If, {found}, {{store(id)}, {store(id)}}}}), "none");
  EXPECT_EQ(fault({raise, store(found)}), "a result depends on a race");
  EXPECT_EQ(fault({{Stmt::SharedStore, {element(sums, zero), one}}}), "none");
  EXPECT_EQ(fault({{Stmt::SharedStore, {element(sums, zero), convert(kInt, id)}}}), "race");
}

TEST_F(Oracle, ASubGroupFunctionBeforeABreakSeesItsOwnTurn) {
  program.launches[0].local[0] = 4;
  Stmt count = collective("sub_group_non_uniform_reduce_add", one);
  Expr leaves = equal(own, less(lid, 1));
  EXPECT_THAT(output({assign(own, zero),
                      countedLoop(own, 2, {when(leaves, {count, {Stmt::Break}})}), store(own)}),
              ElementsAre(1, 3, 3, 3));
  EXPECT_THAT(output({assign(own, zero), countedLoop(own, 2, {when(leaves, {{Stmt::Break}})}),
                      count, store(own)}),
              ElementsAre(4, 4, 4, 4));
  EXPECT_THAT(fault({when(lid, {collective("sub_group_reduce_add", one)})}), HasSubstr("misses"));
}

TEST_F(Oracle, WorkItemsInStepAllReadBeforeAnyWrites) {
  Stmt swap{Stmt::InStep, {element(tile, lid), element(tile, lid ^ 1)}};
  EXPECT_THAT(output({share, barrier, swap, barrier, store(element(tile, lid))}),
              ElementsAre(1, 0, 3, 2));
}

TEST_F(Oracle, OneWrongByteFailsTheComparison) {
  std::vector<Sample> samples(2, run({share, barrier, takeNeighbours}));
  samples[1].expectations[0].at(0).after[3] = 7;
  std::vector<std::string> details;
  runIsolated(
      2, 60, [&](std::uint64_t i) { return runOnDevice(samples[i]); },
      [&](std::uint64_t, const Verdict &verdict) { details.push_back(verdict.detail); });
  EXPECT_THAT(details, ElementsAre("", HasSubstr("out[3] is 0x02, should be 0x07")));
}

TEST(Isolation, GoesOnAfterACrashAndAHang) {
  std::vector<Verdict::Kind> kinds;
  runIsolated(
      4, 1,
      [](std::uint64_t i) {
        if (i == 1) std::raise(SIGKILL);
        if (i == 2) pause();
        return Verdict{};
      },
      [&](std::uint64_t, const Verdict &verdict) { kinds.push_back(verdict.kind); });
  EXPECT_THAT(kinds, ElementsAre(Verdict::Agrees, Verdict::Crash, Verdict::Hang, Verdict::Agrees));
}

TEST(Isolation, KeepsWhatEachCheckWroteOnStderr) {
  std::vector<std::string> logs;
  runIsolated(
      2, 60,
      [](std::uint64_t i) {
        std::fputs(i ? "last words" : "a report", stderr);
        if (i == 1) std::raise(SIGKILL);
        return Verdict{};
      },
      [&](std::uint64_t, const Verdict &verdict) { logs.push_back(verdict.log); });
  EXPECT_THAT(logs, ElementsAre("a report", "last words"));
}

TEST(Plans, AreReadFromEachVariantsOwnReport) {
  EXPECT_THAT(
      plansIn("trefoil: generated: width 1 (the cheapest by estimate); gangs ignore groups\n"
              "  less optimised (set by TREFOIL_EFFORT)\n"
              "  Lanes along dimension 0 would have met:\n"
              "trefoil: generated: width 16 along dimension 1 (the cheapest by estimate)\n"
              "  some gangs may have idle lanes\n",
              8),
      testing::UnorderedElementsAre("width 1", "lanes along dimension 1", "high effort",
                                    "partial gangs", "gangs within groups",
                                    "several registers of lanes"));
}

TEST(Generator, ASeedAlwaysGivesTheSameProgram) {
  EXPECT_EQ(printSource(generate(7).program), printSource(generate(7).program));
  EXPECT_NE(printSource(generate(7).program), printSource(generate(8).program));
}

TEST(Shrinker, KeepsOnlyWhatTheFailureNeeds) {
  auto hasBarrier = [](const Sample &sample) {
    return printSource(sample.program).find("barrier(") != std::string::npos;
  };
  std::uint64_t seed = 0;
  while (!hasBarrier(generate(seed)))
    ++seed;
  Sample small = shrink(generate(seed), hasBarrier);
  EXPECT_TRUE(hasBarrier(small));
  EXPECT_LE(std::ranges::count(printSource(small.program), ';'), 5);
}

} // namespace
} // namespace trefoil::generator
