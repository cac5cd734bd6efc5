// trefoil-generate: compares a driver with the oracle on generated kernels.
#include "check/shrink.h"
#include "check/survey.h"
#include "tree/print.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <cstdlib>

namespace trefoil::generator {
namespace {

void show(const Program &program) {
  fmt::print("{}{}", printSource(program), printLaunches(program));
}

void printCounts(const char *title, const Tally::Counts &counts) {
  fmt::print("{}\n", title);
  for (const auto &[name, seeds] : counts)
    fmt::print("{:8}  {}\n", seeds, name);
}

int runRange(const Survey &survey, std::uint64_t first, std::uint64_t count) {
  constexpr std::uint64_t kBatch = 1000;
  Tally tally;
  for (std::uint64_t done = 0; done < count; done += kBatch) {
    survey.run(first + done, std::min(kBatch, count - done), tally, [](const std::string &failure) {
      fmt::print("{}\n", failure);
      std::fflush(stdout);
    });
    fmt::print("{} of {} kernels failed\n", tally.failures, tally.seeds);
    std::fflush(stdout);
  }
  printCounts("Seeds of each kind:", tally.kinds);
  printCounts("Seeds that reached each plan:", tally.plans);
  return tally.failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

int shrinkSeed(const Survey &survey, std::uint64_t seed) {
  Sample sample = generate(seed, survey.mix);
  Verdict last = survey.judge(seed, sample);
  if (last.kind == Verdict::Agrees) {
    fmt::print(stderr, "seed {} does not fail with these settings\n", seed);
    return EXIT_FAILURE;
  }
  sample = shrink(std::move(sample), [&](const Sample &candidate) {
    Verdict verdict = survey.judge(seed, candidate);
    if (verdict.kind != last.kind) return false;
    last = verdict;
    return true;
  });
  show(sample.program);
  fmt::print("/* shrunk from {} */\n", survey.describe(seed, last));
  return EXIT_SUCCESS;
}

Kinds kindsNamed(const std::vector<std::string> &names) {
  Kinds kinds;
  for (std::size_t kind = 0; kind < kKindNames.size(); ++kind)
    if (std::ranges::count(names, kKindNames[kind])) kinds.insert(Kind(kind));
  return kinds;
}

int runCommand(int argc, char **argv) {
  CLI::App app("Compares an OpenCL driver with an interpreter on generated kernels. The driver is "
               "the one in the build folder, unless OCL_ICD_VENDORS is set.");
  std::uint64_t seed = 0, count = 1;
  bool isSmall = false;
  Survey survey;
  std::vector<std::string> only, without, names(kKindNames.begin(), kKindNames.end());
  names.emplace_back("none");
  CLI::App *run = app.add_subcommand("run", "Check a range of seeds, and list the failures");
  CLI::App *print = app.add_subcommand("show", "Print a seed's source and launches");
  CLI::App *reduce = app.add_subcommand("shrink", "Print a small kernel that fails like a seed");
  for (CLI::App *command : {run, print, reduce}) {
    command->add_option("seed", seed)->required()->check(CLI::NonNegativeNumber);
    command->add_option("--kinds", only, "Give every seed some of these kinds, and no other")
        ->delimiter(',')
        ->check(CLI::IsMember(names));
    command->add_option("--without", without, "Give no seed these kinds")
        ->delimiter(',')
        ->check(CLI::IsMember(names));
    command->add_flag("--small", isSmall, "Make kernels of a few statements, with one launch");
  }
  run->add_option("count", count, "How many seeds, from that one on")->check(CLI::PositiveNumber);
  for (CLI::App *command : {run, reduce}) {
    command
        ->add_option("--timeout", survey.secondsEach, "Seconds after which a kernel counts as hung")
        ->capture_default_str();
    command->add_flag("--spread", survey.spreads, "Let the seed choose the CPU, effort and plan");
  }
  app.require_subcommand(1);
  CLI11_PARSE(app, argc, argv);

  setenv("OCL_ICD_VENDORS", TREFOIL_VENDORS, /*replace=*/0);
  setenv("TREFOIL_CACHE", "off", /*replace=*/0);
  if (!only.empty()) survey.mix = {kindsNamed(only), /*isHunt=*/true};
  survey.mix.isSmall = isSmall;
  for (Kind kind : kindsNamed(without))
    survey.mix.kinds.erase(kind);
  if (*run) return runRange(survey, seed, count);
  if (*reduce) return shrinkSeed(survey, seed);
  show(generate(seed, survey.mix).program);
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
