// The driver against the oracle, at several widths and for several CPUs.
#include "check/device.h"
#include "check/isolate.h"

#include <gtest/gtest.h>

#include <cstdlib>

namespace trefoil::generator {
namespace {

struct Setting {
  const char *width;
  const char *cpu; ///< Null for the machine's own.
  std::uint64_t firstSeed, seeds;
  const char *effort = "2"; ///< These launches are too small to earn all optimisations.
};

using GeneratedKernels = testing::TestWithParam<Setting>;

TEST_P(GeneratedKernels, AgreeWithTheOracle) {
  const Setting &setting = GetParam();
#ifdef __x86_64__
  bool canRun = !setting.cpu || __builtin_cpu_supports("avx2");
#else
  bool canRun = !setting.cpu;
#endif
  if (!canRun) GTEST_SKIP() << "this machine may not run code for " << setting.cpu;
  runIsolated(
      setting.seeds, /*secondsEach=*/120,
      [&](std::uint64_t i) {
        setenv("TREFOIL_VECTOR_WIDTH", setting.width, /*replace=*/1);
        setenv("TREFOIL_EFFORT", setting.effort, /*replace=*/1);
        if (setting.cpu) setenv("TREFOIL_CPU", setting.cpu, /*replace=*/1);
        return runOnDevice(generate(setting.firstSeed + i));
      },
      [&](std::uint64_t i, const Verdict &verdict) {
        EXPECT_EQ(verdict.kind, Verdict::Agrees)
            << verdict.detail << "\nWith the same settings, run: trefoil-generate shrink "
            << setting.firstSeed + i;
      });
}

constexpr Setting kSettings[] = {
    {"0", nullptr, 0, 70},     {"0", nullptr, 100, 25, "1"}, {"0", nullptr, 200, 15, "0"},
    {"0", "haswell", 300, 25}, {"1", nullptr, 400, 30},      {"4", "x86-64", 500, 25},
    {"8", "haswell", 600, 30}, {"16", nullptr, 700, 20},     {"32", nullptr, 800, 10},
};

std::string nameOf(const testing::TestParamInfo<Setting> &info) {
  std::string cpu = info.param.cpu ? info.param.cpu : "native";
  std::erase(cpu, '-');
  return cpu + "_width" + info.param.width + "_effort" + info.param.effort;
}

INSTANTIATE_TEST_SUITE_P(, GeneratedKernels, testing::ValuesIn(kSettings), nameOf);

} // namespace
} // namespace trefoil::generator
