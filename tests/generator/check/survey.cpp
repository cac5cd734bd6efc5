#include "survey.h"

#include "device.h"
#include "isolate.h"
#include "plans.h"

#include <fmt/format.h>

#include <cstdlib>
#include <sys/prctl.h>

namespace trefoil::generator {
namespace {

struct Settings {
  std::string width = "0";
  std::string cpu;          ///< Empty for the machine's own.
  std::string effort = "2"; ///< These launches are too small to earn all optimisations.
  std::string plan;
  std::string tune = "on";
  int runs = 0; ///< Of each launch, so that code changes between them.

  auto operator<=>(const Settings &) const = default;
};

/// An odd number of them, so that they meet every version of the language.
const Settings kSpread[] = {
    {},
    {},
    {},
    {"0", "", "1"},
    {"0", "", "0"},
    {"0", "haswell"},
    {"0", "haswell"},
    {"0", "x86-64"},
    {"1"},
    {"4", "x86-64"},
    {"8", "haswell"},
    {"16"},
    {"32"},
    {.plan = "width=64,stores=bypassing"},
    {.plan = "width=2,rows=2,tiles=narrow"},
    {.plan = "rows=4,tiles=wide"},
    {.cpu = "haswell", .plan = "rows=8,tiles=narrow"},
    {.plan = "dimension=1,rows=2,tiles=wide"},
    {.plan = "dimension=2,width=4,tiles=narrow"},
    {.plan = "loops=breadth-first"},
    {.plan = "dimension=1,width=2,loops=breadth-first"},
    {.plan = "gangs=folded,vectors=packed"},
    {.cpu = "haswell", .plan = "width=8,gangs=folded,vectors=mixed"},
    {.plan = "dimension=1,gangs=folded,vectors=mixed"},
    {.cpu = "haswell", .plan = "dimension=1,width=16,gangs=folded"},
    {.plan = "width=4,vectors=packed"},
    {.plan = "lanes=groups,width=2"},
    {.cpu = "x86-64", .effort = "1", .plan = "lanes=groups"},
    {.plan = "lanes=groups,dimension=0"},
    {.cpu = "haswell", .plan = "lanes=groups,width=4"},
    {.plan = "lanes=groups,dimension=1,width=2"},
    {.effort = "0", .runs = 10'000},
    {.tune = "all", .runs = 30},
};

int nativeLanes() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx512f") ? 16 : __builtin_cpu_supports("avx2") ? 8 : 4;
#else
  const int answer = prctl(PR_SVE_GET_VL, 0, 0, 0, 0);
  return answer > 0 ? (answer & PR_SVE_VL_LEN_MASK) / 4 : 4;
#endif
}

/// A CPU whose code this machine can run.
std::string standInFor(const std::string &cpu) {
#ifdef __x86_64__
  return nativeLanes() < 8 ? "" : cpu;
#else
  // The first has neither SVE, nor arithmetic on halves, nor atomics in one instruction.
  return cpu == "x86-64" ? "cortex-a72" : cpu == "haswell" ? "neoverse-v2" : cpu;
#endif
}

int lanesPerRegister(const Settings &settings) {
  if (settings.cpu == "x86-64" || settings.cpu == "cortex-a72") return 4;
  return settings.cpu == "haswell" ? 8 : nativeLanes();
}

Settings settingsOf(std::uint64_t seed, bool spreads) {
  Settings settings;
  if (spreads) {
    settings = kSpread[seed % std::size(kSpread)];
    settings.cpu = standInFor(settings.cpu);
    return settings;
  }
  if (const char *width = std::getenv("TREFOIL_VECTOR_WIDTH")) settings.width = width;
  if (const char *cpu = std::getenv("TREFOIL_CPU")) settings.cpu = cpu;
  if (const char *effort = std::getenv("TREFOIL_EFFORT")) settings.effort = effort;
  if (const char *plan = std::getenv("TREFOIL_PLAN")) settings.plan = plan;
  if (const char *tune = std::getenv("TREFOIL_TUNE")) settings.tune = tune;
  return settings;
}

using SampleSource = std::function<Sample(std::uint64_t)>;
using VerdictSink = std::function<void(std::uint64_t, const Verdict &)>;

void runUnder(const Settings &settings, const std::vector<std::uint64_t> &seeds, unsigned seconds,
              const SampleSource &sampleOf, const VerdictSink &report) {
  auto check = [&](std::uint64_t i) {
    setenv("TREFOIL_VERIFY", "1", /*replace=*/0);
    setenv("TREFOIL_EXPLAIN", "1", /*replace=*/0);
    setenv("TREFOIL_VECTOR_WIDTH", settings.width.c_str(), /*replace=*/1);
    setenv("TREFOIL_CPU", settings.cpu.c_str(), /*replace=*/1);
    setenv("TREFOIL_EFFORT", settings.effort.c_str(), /*replace=*/1);
    setenv("TREFOIL_PLAN", settings.plan.c_str(), /*replace=*/1);
    setenv("TREFOIL_TUNE", settings.tune.c_str(), /*replace=*/1);
    return runOnDevice(sampleOf(seeds[i]), settings.runs);
  };
  runIsolated(seeds.size(), seconds, check,
              [&](std::uint64_t i, const Verdict &verdict) { report(seeds[i], verdict); });
}

/// Samples that leave results to the device run a second time, at the other effort and another
/// width, and must give the same bits.
void checkUnder(const Settings &settings, const std::vector<std::uint64_t> &seeds, unsigned seconds,
                const SampleSource &sampleOf, const VerdictSink &report) {
  std::vector<std::uint64_t> again;
  std::map<std::uint64_t, Verdict> firstVerdicts;
  runUnder(settings, seeds, seconds, sampleOf, [&](std::uint64_t seed, const Verdict &verdict) {
    if (verdict.repeatable.empty()) return report(seed, verdict);
    again.push_back(seed);
    firstVerdicts[seed] = verdict;
  });
  Settings other{settings.width == "1" ? "0" : "1", settings.cpu,
                 settings.effort == "2" ? "1" : "2"};
  runUnder(other, again, seconds, sampleOf, [&](std::uint64_t seed, Verdict verdict) {
    const Verdict &first = firstVerdicts[seed];
    if (verdict.kind == Verdict::Agrees && verdict.repeatable != first.repeatable)
      verdict = {Verdict::Differs, "the device chose other bits", "", verdict.log};
    verdict.detail = fmt::format("then at width {} and effort {}: {}", other.width, other.effort,
                                 verdict.detail);
    verdict.log.insert(0, first.log);
    report(seed, verdict);
  });
}

} // namespace

Tally::Tally() {
  for (std::string_view name : kKindNames)
    kinds[std::string(name)] = 0;
  for (const std::string &name : planNames())
    plans[name] = 0;
}

void Survey::run(std::uint64_t first, std::uint64_t count, Tally &tally,
                 const std::function<void(const std::string &)> &report) const {
  std::map<Settings, std::vector<std::uint64_t>> batches;
  for (std::uint64_t seed = first; seed < first + count; ++seed)
    batches[settingsOf(seed, spreads)].push_back(seed);
  auto sampleOf = [&](std::uint64_t seed) { return generate(seed, mix); };
  for (const auto &[settings, seeds] : batches)
    checkUnder(settings, seeds, secondsEach, sampleOf,
               [&](std::uint64_t seed, const Verdict &verdict) {
                 ++tally.seeds;
                 for (Kind kind : mix.kindsOf(seed))
                   ++tally.kinds[std::string(kKindNames[int(kind)])];
                 for (const std::string &plan : plansIn(verdict.log, lanesPerRegister(settings)))
                   ++tally.plans[plan];
                 if (verdict.kind == Verdict::Agrees) return;
                 ++tally.failures;
                 report(describe(seed, verdict));
               });
}

Verdict Survey::judge(std::uint64_t seed, const Sample &sample) const {
  Verdict result;
  checkUnder(
      settingsOf(seed, spreads), {seed}, secondsEach, [&](std::uint64_t) { return sample; },
      [&](std::uint64_t, const Verdict &verdict) { result = verdict; });
  return result;
}

std::string Survey::describe(std::uint64_t seed, const Verdict &verdict) const {
  constexpr std::array kVerdictNames{"agrees", "differs", "error", "crash", "hang"};
  Settings settings = settingsOf(seed, spreads);
  std::string kinds;
  for (Kind kind : mix.kindsOf(seed))
    kinds += fmt::format(", {}", kKindNames[int(kind)]);
  std::string choices;
  if (!settings.plan.empty()) choices += ", plan " + settings.plan;
  if (settings.tune != "on") choices += ", tune " + settings.tune;
  if (settings.runs != 0) choices += fmt::format(", up to {} runs", settings.runs);
  bool mayHaveMessage = verdict.kind == Verdict::Crash || verdict.kind == Verdict::Error;
  return fmt::format("seed {} (CPU {}, width {}, effort {}{}{}): {}: {}\n{}", seed,
                     settings.cpu.empty() ? "native" : settings.cpu, settings.width,
                     settings.effort, choices, kinds, kVerdictNames[verdict.kind], verdict.detail,
                     mayHaveMessage ? verdict.log : summarizeVariants(verdict.log));
}

} // namespace trefoil::generator
