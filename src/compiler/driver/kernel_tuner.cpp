#include "compiler/driver/kernel_tuner.h"

#include "compiler/driver/forecast.h"
#include "compiler/explain/explanation.h"

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// Timing a launch takes a few hundred nanoseconds, so one is timed in about this much work.
constexpr double kSecondsBetweenTimings = 200e-6;
constexpr double kMaxTimingInterval = 100;
/// A shorter launch is mostly overhead.
constexpr double kQuickSeconds = 20e-6;
/// A shorter one may be mostly page faults, and so gives only an upper bound for larger ones.
constexpr double kTellingSeconds = 1e-3;
constexpr double kShortestTrialSeconds = 4e-6;
/// On a busy machine, few launches of this length keep their CPUs to the end.
constexpr double kLongSeconds = 400e-6;

/// The first review comes when a variant has run for this share of the time of a compile.
constexpr double kShareBeforeReview = 0.25;
constexpr size_t kMaxVariants = 12;

/// Of the time that the kernel has run.
constexpr double kShareOfTrials = 0.1;
/// The time that a contest may lose before its first results, in launches.
constexpr double kLaunchesAtRisk = 4;

/// A challenger must not make a launch fail for lack of memory.
bool needsMuchMoreMemory(const CodeLayout &challenger, const CodeLayout &best) {
  constexpr uint64_t kHarmlessBytes = 16 << 20, kHarmlessBytesPerItem = 4 << 10;
  auto perItem = [](const CodeLayout &code) { return code.scratch.bytesPerGang / code.plan.width; };
  return challenger.scratch.fixedBytes > std::max(kHarmlessBytes, best.scratch.fixedBytes) ||
         perItem(challenger) > std::max(kHarmlessBytesPerItem, perItem(best) * 5 / 4);
}

/// How long the launch would have taken with all its CPUs to itself, or 0 if that is not known.
double undisturbedSeconds(const Dispatch &launch, RunTime time) {
  const auto [x, y, z] = launch.geometry.groupCount;
  const uint64_t groups = x * y * z;
  return 1e-9 * double(time.busyNanoseconds) *
         double(divideCeil(groups, launch.tuning.computeUnits)) / double(groups);
}

uint32_t timingFor(Variant &variant, bool isRecorded) {
  if (variant.busyClock.load(std::memory_order_relaxed) != Tuning::BusyClock::None) return 1;
  if (isRecorded) return !variant.hasBeenQuick.load(std::memory_order_relaxed);
  // Threads may lose each other's counts, which costs less than an atomic step.
  const uint32_t launches = variant.untimedLaunches.load(std::memory_order_relaxed) + 1;
  const bool isDue = launches >= variant.timingInterval.load(std::memory_order_relaxed);
  variant.untimedLaunches.store(isDue ? 0 : launches, std::memory_order_relaxed);
  return isDue ? launches : 0;
}

} // namespace

Dispatch KernelTuner::dispatch(const LaunchFacts &launch, Variant &variant, uint32_t chosenAt) {
  Code &code = *variant.current.load(std::memory_order_acquire);
  if (settings().explain) errs() << explain(code);
  const Size3 groupSize = code.layout.plan.runsInTiles(variant.facts)
                              ? chooseTile(launch.request, factory.signature, code.layout.plan)
                              : *launch.localSize();
  Dispatch result = makeDispatch(launch.request, groupSize, code.layout, code.entry,
                                 factory.toolchain.target.costs);
  result.geometry.bypassesCache = code.layout.plan.bypassesCache;
  result.profiler = code.profiler.get();
  result.tuning = launch.toTuning();
  result.tuning.tuner = this;
  result.tuning.code = &code;
  result.tuning.epoch = chosenAt;
  result.tuning.timedFor = timingFor(variant, launch.request.isRecorded);
  if (result.tuning.timedFor != 0)
    result.tuning.busyClock = variant.busyClock.load(std::memory_order_relaxed);
  return result;
}

/// Empty after the first time.
std::string KernelTuner::explain(Code &code) const {
  if (code.isExplained.exchange(true)) return {};
  const Variant &variant = code.variant;
  return explainVariant(factory.signature, *table.traits(), variant.facts, code.layout.plan,
                        factory.usersWishes, settings()) +
         code.slowSpots +
         (settings().trials == Trials::All ? explainCandidates(variant.search.candidates()) : "");
}

Dispatch KernelTuner::chooseAgain(const Dispatch &launch, std::span<const std::byte> arguments) {
  const uint32_t now = epoch.load(std::memory_order_acquire);
  const LaunchFacts facts(launch, arguments, factory.signature, *table.traits());
  Dispatch result = dispatch(facts, *table.find(facts), now);
  if (!facts.request.isRecorded && launch.tuning.timedFor != 0)
    result.tuning.timedFor = std::max(result.tuning.timedFor, 1U);
  return result;
}

void KernelTuner::noteTime(const Dispatch &launch, std::span<const std::byte> arguments,
                           RunTime time) noexcept try {
  const Code &code = *static_cast<Code *>(launch.tuning.code);
  Variant &variant = code.variant;
  const double seconds = 1e-9 * double(std::max<uint64_t>(time.nanoseconds, 1));
  const LaunchFacts facts(launch, arguments, factory.signature, *table.traits());
  adaptTiming(variant, facts, seconds);

  CompileQueue::Lock lock = CompileQueue::instance().tryLock();
  if (!lock) return;
  // The launches that were not timed are taken to have been no slower than the last one that was.
  const double together =
      seconds + std::min(seconds * (launch.tuning.timedFor - 1), kSecondsBetweenTimings);
  variant.launches += launch.tuning.timedFor;
  variant.seconds += together;
  secondsRun += together;
  CompileQueue::instance().noteWork(together);
  Outcome outcome;
  if (variant.trial) {
    outcome = continueTrial(variant, code, facts, undisturbedSeconds(launch, time));
  } else if (settings().effort != unsigned(Effort::Normal) && !table.traits()->isDebugged) {
    variant.tally.add(facts.exactFacts(), together);
    review(variant);
  }
  if (!variant.trial && !variant.isSettled) {
    beginTrial(variant, seconds);
    if (variant.isSettled && settings().explain)
      outcome.report += explainSettled(factory.signature, variant.best->layout.plan);
  }
  lock.unlock();
  if (!outcome.report.empty()) errs() << outcome.report;
  if (!outcome.results.empty()) factory.storeTrials(variant.facts, outcome.results);
} catch (const std::bad_alloc &) { // NOLINT(bugprone-empty-catch): the next launch tries again.
}

void KernelTuner::adaptTiming(Variant &variant, const LaunchFacts &launch, double seconds) {
  // The clock's last digits vary the interval, so that it follows no rhythm of the program.
  const double jitter = 0.5 + double(uint64_t(seconds * 1e9) % 8) / 8;
  variant.timingInterval.store(
      uint32_t(1 + jitter * std::min(kSecondsBetweenTimings / seconds, kMaxTimingInterval)),
      std::memory_order_relaxed);
  const double perWork = seconds / launch.estimateWork();
  if (seconds >= kTellingSeconds ||
      perWork < measuredSecondsPerWork.load(std::memory_order_relaxed))
    measuredSecondsPerWork.store(perWork, std::memory_order_relaxed);
  if (seconds < kQuickSeconds && launch.request.isRecorded && !variant.hasBeenQuick.exchange(true))
    ++epoch;
}

void KernelTuner::review(Variant &variant) {
  const double due =
      std::max(2 * variant.secondsAtReview,
               kShareBeforeReview * expectedCompileSeconds(*table.traits(), &variant));
  if (variant.seconds < due || table.hasOpenOrder()) return;
  variant.secondsAtReview = variant.seconds;
  table.forgetFailures(); // Memory may have been short, and reviews become ever rarer.

  // A value that only one launch had, perhaps to warm up, has not shown that it keeps changing.
  const Assumptions assumptions = table.assumptions(/*fewestLaunches=*/2);
  Specialization wanted = variant.tally.take();
  if (variant.facts.effort == Effort::High && !variant.isInherited) {
    const Specialization common = std::exchange(wanted, variant.facts);
    for (auto flag : kSpecializationFlags)
      wanted.*flag = common.*flag;
    wanted.twinBuffers = common.twinBuffers;
    for (unsigned d = 0; d < 3; ++d)
      if (common.room(d) > wanted.room(d)) wanted.gangRoom[d] = 0;
    if (!variant.best->layout.plan.suits(common.groupRoom, variant.facts))
      wanted.groupRoom = common.groupRoom;
    wanted = assumptions.settled(std::move(wanted));
  } else {
    wanted = assumptions.tuned(std::move(wanted));
  }
  const bool isHigh = variant.facts.effort == Effort::High;
  const bool isWider =
      any_of(seq(3U), [&](unsigned d) { return wanted.room(d) > variant.facts.room(d); });
  const bool isBetter = rankOf(wanted) > rankOf(variant.facts) || isWider ||
                        !variant.best->layout.plan.suits(wanted.groupRoom, variant.facts);
  const bool gives = isBetter && !table.knows(wanted) && (!isHigh || table.size() < kMaxVariants);
  if (gives) CompileQueue::instance().submit(table.order(wanted), Urgency::Needed);
  variant.isFinal = isHigh && !gives;
}

bool KernelTuner::canAfford(double seconds) const {
  return settings().trials == Trials::All ||
         secondsInTrials + seconds <= kShareOfTrials * (secondsRun - secondsInTrials);
}

void KernelTuner::beginTrial(Variant &variant, double launchSeconds) {
  const bool triesAll = settings().trials == Trials::All;
  const bool isDue = triesAll ? variant.facts.effort == Effort::High
                              : variant.isFinal && launchSeconds >= kShortestTrialSeconds;
  const double leastCost = variant.best->compileSeconds + kLaunchesAtRisk * launchSeconds;
  if (settings().trials == Trials::None || !isDue || !canAfford(leastCost)) return;
  const std::optional<size_t> candidate = variant.search.next(triesAll);
  variant.isSettled = !candidate;
  if (!candidate) return;

  const Plan &plan = variant.search.candidates()[*candidate];
  const double growth = std::max(plan.codeSize / variant.best->layout.plan.codeSize, 1.0);
  const double expected = growth * variant.best->compileSeconds;
  if (!canAfford(expected + kLaunchesAtRisk * launchSeconds)) return;
  const auto clock =
      launchSeconds < kLongSeconds ? Tuning::BusyClock::Wall : Tuning::BusyClock::Thread;
  std::shared_ptr<CompileJob> job = table.makeJob([this, &variant, plan, expected, clock] {
    CompiledCode compiled = factory.compile(variant.facts, PlanWishes(plan));
    compiled.layout.plan.reason = Plan::Measured;
    auto code = std::make_unique<Code>(variant, std::move(compiled), factory);
    code->isExplained = true;
    const CompileQueue::Lock lock = CompileQueue::instance().lock();
    secondsInTrials += code->compileSeconds - expected;
    if (!variant.trial || needsMuchMoreMemory(code->layout, variant.best->layout))
      throw std::bad_alloc();
    variant.trial->code = variant.codes.emplace_back(std::move(code)).get();
    variant.busyClock = clock;
    ++epoch;
    if (settings().trials == Trials::All) makeCurrent(variant, *variant.trial->code);
  });
  CompileQueue::instance().submit(job, Urgency::Needed);
  variant.trial = {*candidate, std::move(job), nullptr,
                   Contest(variant.seconds / double(variant.launches))};
  secondsInTrials += expected;
}

KernelTuner::Outcome KernelTuner::continueTrial(Variant &variant, const Code &ran,
                                                const LaunchFacts &launch, double seconds) {
  if (!variant.trial) return {};
  Trial &trial = *variant.trial;
  if (!trial.code) {
    constexpr double kRatioOfFailure = 100;
    if (trial.job->error) return conclude(variant, trial, {false, kRatioOfFailure});
    if (trial.job->hasEnded()) variant.trial.reset(); // The process has forked.
    return {};
  }
  if (seconds == 0 || (&ran != trial.code && &ran != variant.best)) return {};
  Contest &contest = trial.contest;
  secondsInTrials +=
      contest.add({&ran == trial.code, launch.fingerprint(), launch.items(), seconds});
  if (const std::optional<Contest::Verdict> verdict = contest.verdict())
    return conclude(variant, trial, *verdict);
  const bool switches =
      contest.isChallengersTurn() && canAfford(std::max(contest.likelyRatio() - 1, 0.0) * seconds);
  makeCurrent(variant, switches ? *trial.code : *variant.best);
  return {};
}

KernelTuner::Outcome KernelTuner::conclude(Variant &variant, const Trial &trial,
                                           Contest::Verdict verdict) {
  const std::vector<Plan> &plans = variant.search.candidates();
  Outcome outcome;
  if (settings().explain && trial.code)
    outcome.report =
        explainTrial(factory.signature, plans[trial.candidate], plans[variant.search.best()],
                     verdict.ratio, verdict.challengerWins);
  variant.search.conclude(trial.candidate, verdict.challengerWins, verdict.ratio);
  if (verdict.challengerWins) {
    variant.best = trial.code;
    variant.best->isExplained = false;
    if (settings().explain) outcome.report += explain(*variant.best);
  }
  variant.trial.reset();
  variant.busyClock = Tuning::BusyClock::None;
  makeCurrent(variant, *variant.best);
  ++epoch;
  outcome.results = variant.search.save();
  return outcome;
}

void KernelTuner::makeCurrent(Variant &variant, Code &code) {
  if (variant.current.exchange(&code) != &code) ++epoch;
}

void KernelTuner::awaitChallenger(Variant &variant) {
  CompileQueue::Lock lock = CompileQueue::instance().lock();
  if (variant.trial) CompileQueue::instance().finish(lock, std::shared_ptr(variant.trial->job));
}

} // namespace trefoil::compiler
