// The judge itself: the oracle must refuse what is undefined, and failures must be noticed.
#include "check/device.h"
#include "check/isolate.h"
#include "check/shrink.h"
#include "tree/print.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>

namespace trefoil::generator {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// A kernel with `global char *out` and `local char tile[2]`, run as two groups of two.
struct Oracle : testing::Test {
  Sample run(const Block &body) {
    program.functions = {{.parameters = {0}, .locals = {1}, .body = body}};
    return {program, interpret(program)};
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
                                {"tile", kChar, Space::Local, 2}},
                  .launches = {{.global = {4, 1, 1}, .local = {2, 1, 1}}}};
  Expr out = program.reference(0), tile = program.reference(1);
  Expr id = workItem(Op::GlobalId, 0), lid = workItem(Op::LocalId, 0);
  Stmt share = assign(element(tile, lid), convert(kChar, id));
  Stmt takeNeighbours = assign(element(out, id), element(tile, lid ^ 1));
  Stmt barrier{Stmt::Barrier};
};

TEST_F(Oracle, ExchangesValuesAcrossABarrier) {
  EXPECT_THAT(run({share, barrier, takeNeighbours}).expectations[0].at(0).after,
              ElementsAre(1, 0, 3, 2));
}

TEST_F(Oracle, RefusesRacesWithinAndBetweenGroups) {
  EXPECT_EQ(fault({share, barrier, takeNeighbours, share}), "race");
  EXPECT_EQ(fault({barrier, assign(element(out, lid), constant(kChar, 1))}), "race");
}

TEST_F(Oracle, RefusesABarrierThatPartOfAGroupMisses) {
  EXPECT_THAT(fault({when(equal(lid, 0), {barrier})}), HasSubstr("barrier"));
}

TEST_F(Oracle, RefusesUndefinedValues) {
  auto store = [&](const Expr &value) { return assign(element(out, id), convert(kChar, value)); };
  EXPECT_EQ(fault({takeNeighbours}), "read of unset memory");
  EXPECT_EQ(fault({assign(element(tile, id), constant(kChar, 1))}), "out of bounds");
  EXPECT_EQ(fault({store(constant(kInt, INT32_MAX) + id)}), "signed overflow");
  EXPECT_EQ(fault({store(id / lid)}), "undefined division");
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
