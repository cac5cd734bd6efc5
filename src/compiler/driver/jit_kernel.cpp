#include "compiler/driver/jit_kernel.h"

#include "compiler/driver/chains/kernel_footprints.h"
#include "compiler/driver/forecast.h"
#include "compiler/driver/kernel_tuner.h"
#include "compiler/host/check/observe_checks.h"

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// A kernel is compiled on a guess only if it is not much longer than the one that is waited for.
constexpr uint64_t kGuessedSizeFactor = 3, kSmallKernel = 2000;
constexpr unsigned kGuessesPerCpu = 4;
/// Large, and a multiple of no width.
constexpr uint64_t kAnySize = 1001;

class JitKernel;
using Siblings = std::vector<std::weak_ptr<JitKernel>>;
using Lock = CompileQueue::Lock;

/// The kernels that last got their first kernel object. The compile queue's mutex guards it.
constinit std::array<std::weak_ptr<JitKernel>, 16> expectedKernels;
constinit size_t expectations = 0;

class JitKernel final : public ChainableKernel, public std::enable_shared_from_this<JitKernel> {
public:
  JitKernel(KernelSignature signature, std::shared_ptr<const ProgramCode> program,
            const Toolchain &toolchain)
      : factory(std::move(signature), std::move(program), toolchain), tuner(factory, table),
        table(factory, tuner.epoch), ownFootprints(factory, table), settings(toolchain.settings) {}

  void join(const std::shared_ptr<Siblings> &all) {
    table.owner = weak_from_this();
    position = all->size();
    all->push_back(weak_from_this());
    siblings = all;
  }

  const KernelSignature &signature() const override { return factory.signature; }

  void expectLaunches() override {
    if (isExpected.exchange(true)) return;
    const Lock lock = queue().lock();
    expectedKernels[expectations++ % expectedKernels.size()] = weak_from_this();
  }

  void expectChains(uint64_t nanoseconds) noexcept override try {
    ownFootprints.expect(nanoseconds);
  } catch (const std::bad_alloc &) { // NOLINT(bugprone-empty-catch): the next launch tries again.
  }

  bool actsOnlyOnArguments() override { return ownFootprints.hasNoObstacle(); }

  KernelFootprints &footprints() override { return ownFootprints; }

  Size3 suggestLocalSize(const LaunchRequest &request) const override {
    return chooseLocalSize(request, signature());
  }

  unsigned idDimensions() override {
    Lock lock = queue().lock();
    return table.learnTraits(lock).idDimensions;
  }

  Dispatch prepare(const LaunchRequest &request) override {
    bool hasWaited = !table.traits();
    if (hasWaited) {
      Lock lock = queue().lock();
      table.learnTraits(lock);
    }
    const LaunchFacts launch(request, signature(), traits());
    const uint32_t epoch = tuner.epoch.load(std::memory_order_acquire);
    Variant *variant = table.find(launch);
    if (!variant || deservesBetter(launch, *variant)) variant = &obtain(launch, hasWaited);
    if (settings.trials == Trials::All) KernelTuner::awaitChallenger(*variant);
    Dispatch dispatch = tuner.dispatch(launch, *variant, epoch);
    dispatch.isNewCode = hasWaited;
    if (settings.check) observeChecks(dispatch, request, signature(), settings);
    return dispatch;
  }

private:
  static CompileQueue &queue() { return CompileQueue::instance(); }
  const KernelTraits &traits() const { return *table.traits(); }

  /// Whether the user wants each launch to run the code that it earns, and so to wait for it.
  bool isPatient() const {
    return settings.effort || settings.check || settings.trials == Trials::All ||
           !settings.dumpDirectory.empty() || traits().isDebugged;
  }

  Effort effortFor(const LaunchFacts &launch) const {
    if (traits().isDebugged) return Effort::Normal;
    if (settings.effort) return Effort(settings.effort);
    return settings.trials == Trials::All || isLarge(launch, traits()) ? Effort::High
                                                                       : Effort::Normal;
  }

  /// Whether this one launch is reason enough for another variant. The tuner looks after the rest.
  bool deservesBetter(const LaunchFacts &launch, const Variant &variant) const {
    const bool isTooNarrow = launch.outgrows(variant.facts) || variant.misjudgesGroups(launch);
    if (isTooNarrow && isPatient()) return true;
    return (isTooNarrow || variant.facts.effort == Effort::Normal) &&
           effortFor(launch) == Effort::High;
  }

  Variant &obtain(const LaunchFacts &launch, bool &hasWaited) {
    Lock lock = queue().lock();
    queue().noteComputeUnits(launch.request.computeUnits);
    if (!table.find(launch)) {
      hasWaited = true;
      loadFromCache(lock, launch);
    }
    while (true) {
      Variant *fitting = table.find(launch);
      if (fitting && !deservesBetter(launch, *fitting)) return *fitting;
      const bool waits =
          !fitting || isPatient() || waitingPays(launch, traits(), fitting, tuner.secondsPerWork());
      std::shared_ptr<CompileJob> job = findJob(launch, fitting);
      if (!job) job = fitting ? orderBetter(launch, waits) : orderFirst(launch);
      if (fitting && (!job || !waits)) return *fitting;
      hasWaited = true;
      queue().finish(lock, job);
      if (job->error && !fitting) std::rethrow_exception(job->error);
      if (job->error) return *fitting;
    }
  }

  /// An earlier process may have earned better code than this launch would.
  void loadFromCache(Lock &lock, const LaunchFacts &launch) {
    const Assumptions assumptions = table.assumptions();
    if (isPatient()) {
      table.loadFromCache(lock, factsFor(launch, assumptions));
    } else if (!table.loadFromCache(lock, assumptions.tuned(launch.exactFacts()))) {
      table.inherit(lock, launch);
    }
  }

  Specialization factsFor(const LaunchFacts &launch, const Assumptions &assumptions) const {
    return effortFor(launch) == Effort::High ? assumptions.tuned(launch.exactFacts())
                                             : assumptions.general(launch);
  }

  /// A job that has been ordered, and gives what the launch lacks.
  std::shared_ptr<CompileJob> findJob(const LaunchFacts &launch, const Variant *fitting) {
    const VariantTable::Order *order = table.findOrder([&](const VariantTable::Order &order) {
      return launch.satisfies(order.facts) &&
             (!fitting || (order.facts.effort == Effort::High && !launch.outgrows(order.facts)));
    });
    return order ? order->job : nullptr;
  }

  /// For a launch that no code fits. The caller waits for the job, which leaves other CPUs idle.
  std::shared_ptr<CompileJob> orderFirst(const LaunchFacts &launch) {
    const Assumptions assumptions = table.assumptions();
    const Specialization general = assumptions.general(launch);
    lastScalars = launch.exactFacts().arguments;
    const bool hasHelp = !isPatient() && queue().hasSpareCpu();
    if (hasHelp) guessAtOtherKernels(launch.request);
    if (effortFor(launch) == Effort::Normal) return table.order(general);

    const Specialization tuned = assumptions.tuned(launch.exactFacts());
    if (isPatient() || launch.request.isRecorded || needsOneVariant(traits()))
      return table.order(tuned);
    if (hasHelp && !table.knows(general)) queue().submit(table.order(general), Urgency::Fallback);
    // With no CPU for both, the code that serves all sizes comes first.
    return table.order(hasHelp || waitingPays(launch, traits(), nullptr, tuner.secondsPerWork())
                           ? tuned
                           : general);
  }

  /// Null if there is nothing better to be had now.
  std::shared_ptr<CompileJob> orderBetter(const LaunchFacts &launch, bool waits) {
    if (!waits && table.hasOpenOrder()) return nullptr;
    Specialization facts = factsFor(launch, table.assumptions());
    if (!waits && isBrief(launch, traits()) && !keepRepeatedScalars(facts)) return nullptr;
    if (table.knows(facts)) return nullptr;
    std::shared_ptr<CompileJob> job = table.order(facts);
    if (!waits) queue().submit(job, Urgency::Needed);
    return job;
  }

  /// Code that is not waited for mostly serves later launches, which a scalar that changes every
  /// time would keep from it. False if that takes one more launch to tell.
  bool keepRepeatedScalars(Specialization &facts) {
    const auto before = std::exchange(lastScalars, facts.arguments);
    if (!before) return all_of(facts.arguments, std::mem_fn(&KnownArgument::isFormat));
    erase_if(facts.arguments, [&](const KnownArgument &known) {
      return !known.isFormat && !is_contained(*before, known);
    });
    return true;
  }

  void guessAtOtherKernels(LaunchRequest shape) {
    shape.arguments = {};
    shape.extents = {};
    const uint64_t longest = kGuessedSizeFactor * traits().size + kSmallKernel;
    // Programs tend to launch several kernels over the same range, and in the order of the source.
    // But many use only one of their kernels.
    const bool usesSeveral = any_of(*siblings, [&](const std::weak_ptr<JitKernel> &sibling) {
      const auto other = sibling.lock();
      return other && other.get() != this && other->isExpected;
    });
    for (const bool expected : {true, false}) {
      if (!usesSeveral) break;
      unsigned left = kGuessesPerCpu * shape.computeUnits;
      for (size_t step = 1; step < siblings->size() && left > 0; ++step)
        if (const auto other = (*siblings)[(position + step) % siblings->size()].lock();
            other && other->isExpected == expected)
          left -=
              other->orderGuess(shape, longest, expected ? Urgency::Sibling : Urgency::Possible);
    }
    for (size_t age = 1; age <= expectedKernels.size(); ++age)
      if (const auto other = expectedKernels[(expectations - age) % expectedKernels.size()].lock())
        other->orderGuess(std::nullopt, longest, Urgency::Expected);
  }

  bool orderGuess(const std::optional<LaunchRequest> &shape, uint64_t longest, Urgency urgency) {
    if (!table.isUntouched() || (guess && !guess->hasEnded())) return false;
    guess = table.makeJob([this, shape, longest] { compileAhead(shape, longest); });
    queue().submit(guess, urgency);
    return true;
  }

  void compileAhead(const std::optional<LaunchRequest> &shape, uint64_t longest) {
    Lock lock = queue().lock();
    table.learnTraits(lock);
    const std::vector<std::byte> zeros(signature().argumentBlockBytes);
    LaunchRequest request{.dimensions = traits().idDimensions};
    std::fill_n(request.globalSize.begin(), request.dimensions, kAnySize);
    if (shape && shape->dimensions >= request.dimensions) request = *shape;
    request.arguments = zeros;
    if (signature().requiredLocalSize) request.localSize = signature().requiredLocalSize;
    const LaunchFacts launch(request, signature(), traits());
    const Specialization facts = table.assumptions().general(launch);
    const bool isGuessable = facts.arguments.empty() && traits().size <= longest &&
                             (request.localSize || shape || !traits().observesGroups) &&
                             !needsOneVariant(traits()) && !isPatient();
    if (table.size() > 0 || table.hasOpenOrder()) return;
    if (isGuessable) return queue().finish(lock, table.order(facts));
    lock.unlock();
    factory.forgetSharedSteps();
  }

  CodeFactory factory;
  KernelTuner tuner;
  VariantTable table;
  KernelFootprints ownFootprints;
  const CompilerSettings &settings;
  std::shared_ptr<const Siblings> siblings;
  size_t position = 0; ///< Among them.
  std::atomic<bool> isExpected = false;
  std::shared_ptr<CompileJob> guess; ///< Under the compile queue's mutex.
  std::optional<decltype(Specialization::arguments)> lastScalars; ///< Likewise.
};

} // namespace

std::vector<std::shared_ptr<CompiledKernel>>
makeJitKernels(std::vector<KernelSignature> signatures,
               const std::shared_ptr<const ProgramCode> &program, const Toolchain &toolchain) {
  const auto siblings = std::make_shared<Siblings>();
  std::vector<std::shared_ptr<CompiledKernel>> kernels;
  for (KernelSignature &signature : signatures) {
    const auto kernel = std::make_shared<JitKernel>(std::move(signature), program, toolchain);
    kernel->join(siblings);
    kernels.push_back(kernel);
  }
  return kernels;
}

} // namespace trefoil::compiler
