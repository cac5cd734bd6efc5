// trefoil-generate: compares a driver with the oracle on generated kernels.
#include "check/device.h"
#include "check/isolate.h"
#include "check/shrink.h"
#include "tree/print.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <cstdlib>

namespace trefoil::generator {
namespace {

constexpr std::array kVerdictNames{"agrees", "differs", "error", "crash", "hang"};

void show(const Program &program) {
  fmt::print("{}{}", printSource(program), printLaunches(program));
}

int runRange(std::uint64_t first, std::uint64_t count, unsigned seconds) {
  std::uint64_t failures = 0;
  runIsolated(
      count, seconds, [&](std::uint64_t i) { return runOnDevice(generate(first + i)); },
      [&](std::uint64_t i, const Verdict &verdict) {
        if (verdict.kind != Verdict::Agrees) {
          ++failures;
          fmt::print("seed {}: {}: {}\n", first + i, kVerdictNames[verdict.kind], verdict.detail);
        }
        if ((i + 1) % 1000 == 0 || i + 1 == count)
          fmt::print("{} of {} kernels failed\n", failures, i + 1);
        std::fflush(stdout);
      });
  return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

int shrinkSeed(std::uint64_t seed, unsigned seconds) {
  auto judge = [&](const Sample &sample) {
    Verdict result;
    runIsolated(
        1, seconds, [&](std::uint64_t) { return runOnDevice(sample); },
        [&](std::uint64_t, const Verdict &verdict) { result = verdict; });
    return result;
  };
  Sample sample = generate(seed);
  Verdict last = judge(sample);
  if (last.kind == Verdict::Agrees) {
    fmt::print(stderr, "seed {} does not fail with these settings\n", seed);
    return EXIT_FAILURE;
  }
  sample = shrink(std::move(sample), [&](const Sample &candidate) {
    Verdict verdict = judge(candidate);
    if (verdict.kind != last.kind) return false;
    last = verdict;
    return true;
  });
  show(sample.program);
  fmt::print("// seed {}, shrunk: {}: {}\n", seed, kVerdictNames[last.kind], last.detail);
  return EXIT_SUCCESS;
}

int runCommand(int argc, char **argv) {
  CLI::App app("Compares an OpenCL driver with an interpreter on generated kernels. The driver is "
               "the one in the build folder, unless OCL_ICD_VENDORS is set.");
  std::uint64_t seed = 0, count = 1;
  unsigned seconds = 60;
  CLI::App *run = app.add_subcommand("run", "Check a range of seeds, and list the failures");
  CLI::App *print = app.add_subcommand("show", "Print a seed's source and launches");
  CLI::App *reduce = app.add_subcommand("shrink", "Print a small kernel that fails like a seed");
  for (CLI::App *command : {run, print, reduce})
    command->add_option("seed", seed)->required()->check(CLI::NonNegativeNumber);
  run->add_option("count", count, "How many seeds, from that one on")->check(CLI::PositiveNumber);
  for (CLI::App *command : {run, reduce})
    command->add_option("--timeout", seconds, "Seconds after which a kernel counts as hung")
        ->capture_default_str();
  app.require_subcommand(1);
  CLI11_PARSE(app, argc, argv);

  setenv("OCL_ICD_VENDORS", TREFOIL_VENDORS, /*replace=*/0);
  setenv("TREFOIL_CACHE", "off", /*replace=*/0);
  setenv("TREFOIL_EFFORT", "2", /*replace=*/0); // Small launches would get few optimisations.
  if (*run) return runRange(seed, count, seconds);
  if (*reduce) return shrinkSeed(seed, seconds);
  show(generate(seed).program);
  return EXIT_SUCCESS;
}

} // namespace
} // namespace trefoil::generator

int main(int argc, char **argv) try {
  return trefoil::generator::runCommand(argc, argv);
} catch (const std::exception &error) {
  std::fprintf(stderr, "trefoil-generate: %s\n", error.what());
  return EXIT_FAILURE;
}
