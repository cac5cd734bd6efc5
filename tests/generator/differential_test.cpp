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
        if (setting.cpu) setenv("TREFOIL_CPU", setting.cpu, /*replace=*/1);
        return runOnDevice(generate(setting.firstSeed + i));
      },
      [&](std::uint64_t i, const Verdict &verdict) {
        EXPECT_EQ(verdict.kind, Verdict::Agrees)
            << verdict.detail << "\nWith the same width and CPU, run: trefoil-generate shrink "
            << setting.firstSeed + i;
      });
}

INSTANTIATE_TEST_SUITE_P(
    , GeneratedKernels,
    testing::Values(Setting{"0", nullptr, 0, 90}, Setting{"1", nullptr, 100, 40},
                    Setting{"4", "x86-64", 200, 30}, Setting{"8", "haswell", 300, 40},
                    Setting{"0", "haswell", 400, 20}, Setting{"16", nullptr, 500, 20},
                    Setting{"32", nullptr, 600, 10}),
    [](const testing::TestParamInfo<Setting> &info) {
      std::string cpu = info.param.cpu ? info.param.cpu : "native";
      std::erase(cpu, '-');
      return cpu + "_width" + info.param.width;
    });

} // namespace
} // namespace trefoil::generator
