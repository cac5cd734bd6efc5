#include "compiler/driver/jit_kernel.h"

#include "compiler/driver/forecast.h"
#include "compiler/driver/kernel_tuner.h"
#include "compiler/host/check/observe_checks.h"

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// A second variant is compiled beside the first if it assumes other scalars, or is this cheap.
constexpr double kCheapCompileSeconds = 0.1;
/// A kernel is compiled on a guess only if it is not much longer than the one that is waited for.
constexpr uint64_t kGuessedSizeFactor = 3, kSmallKernel = 2000;

class JitKernel;
using Siblings = std::vector<std::weak_ptr<JitKernel>>;
using Lock = CompileQueue::Lock;

class JitKernel final : public CompiledKernel {
public:
  JitKernel(KernelSignature signature, std::shared_ptr<const ProgramCode> program,
            const Toolchain &toolchain)
      : factory(std::move(signature), std::move(program), toolchain), tuner(factory, table),
        table(factory, tuner.epoch), settings(toolchain.settings) {}

  void join(const std::shared_ptr<Siblings> &all, const std::shared_ptr<JitKernel> &self) {
    table.owner = self;
    position = all->size();
    all->push_back(self);
    siblings = all;
  }

  const KernelSignature &signature() const override { return factory.signature; }
  void expectLaunches() override { isExpected.store(true, std::memory_order_relaxed); }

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
    const bool isTooNarrow = launch.outgrows(variant.facts);
    if (isTooNarrow && isPatient()) return true;
    const bool isPlain = variant.facts.effort == Effort::Normal ||
                         !(variant.isTuned || hasAskedForTuned.load(std::memory_order_relaxed));
    return (isTooNarrow || isPlain) && effortFor(launch) == Effort::High;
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
      const bool waits = !fitting || isPatient() || waitingPays(launch, traits(), fitting);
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
    const Effort effort = effortFor(launch);
    const Assumptions assumptions = table.assumptions();
    SmallVector<std::pair<Specialization, bool>, 3> wanted;
    if (effort == Effort::High || !isPatient())
      wanted.emplace_back(assumptions.tuned(launch.exactFacts()), true);
    if (!isPatient()) wanted.emplace_back(assumptions.general(launch, Effort::High), false);
    if (effort == Effort::Normal) wanted.emplace_back(assumptions.general(launch, effort), false);
    for (const auto &[facts, isTuned] : wanted)
      if (table.loadFromCache(lock, facts, isTuned)) return;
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
    const Effort effort = effortFor(launch);
    const Assumptions assumptions = table.assumptions();
    const Specialization general = assumptions.general(launch, effort);
    const bool hasHelp = !isPatient() && queue().hasSpareCpu();
    if (hasHelp) guessAtSiblings(launch, effort);
    if (effort == Effort::Normal) return table.order(general, /*isTuned=*/false);

    const Specialization tuned = assumptions.tuned(launch.exactFacts());
    const bool isFirst = !hasAskedForTuned.exchange(true);
    const bool makesBoth =
        isFirst && hasHelp && tuned != general && !launch.request.isRecorded &&
        (assumesScalars(tuned) || expectedCompileSeconds(traits(), nullptr) < kCheapCompileSeconds);
    if (makesBoth) queue().submit(table.order(general, /*isTuned=*/false), Urgency::Needed);
    const bool tunes = makesBoth || !isFirst || tuned == general || isPatient() ||
                       launch.request.isRecorded ||
                       (assumesScalars(tuned) && waitingPays(launch, traits(), nullptr));
    return table.order(tunes ? tuned : general, tunes);
  }

  /// Null if there is nothing better to be had now.
  std::shared_ptr<CompileJob> orderBetter(const LaunchFacts &launch, bool waits) {
    if (!waits && table.findOrder([](const auto &) { return true; })) return nullptr;
    const Effort effort = effortFor(launch);
    const bool isTuned = effort == Effort::High;
    const Assumptions assumptions = table.assumptions();
    const Specialization facts =
        isTuned ? assumptions.tuned(launch.exactFacts()) : assumptions.general(launch, effort);
    if (isTuned) hasAskedForTuned = true;
    if (table.knows(facts)) return nullptr;
    std::shared_ptr<CompileJob> job = table.order(facts, isTuned);
    if (!waits) queue().submit(job, Urgency::Needed);
    return job;
  }

  /// Programs tend to launch several kernels over the same range, and in the order of the source.
  void guessAtSiblings(const LaunchFacts &launch, Effort effort) {
    LaunchRequest shape = launch.request;
    shape.arguments = {};
    shape.extents = {};
    const uint64_t longest = kGuessedSizeFactor * traits().size + kSmallKernel;
    for (const bool expected : {true, false}) {
      unsigned left = shape.computeUnits;
      for (size_t step = 1; step < siblings->size() && left > 0; ++step) {
        // The program is alive, so this is never the last reference.
        JitKernel *other = (*siblings)[(position + step) % siblings->size()].lock().get();
        if (!other || other->isExpected != expected || !other->table.isUntouched()) continue;
        if (other->guess && !other->guess->hasEnded()) continue;
        other->guess = other->table.makeJob([=] { other->compileAhead(shape, effort, longest); });
        queue().submit(other->guess, expected ? Urgency::Expected : Urgency::Guessed);
        --left;
      }
    }
  }

  void compileAhead(LaunchRequest request, Effort effort, uint64_t longest) {
    Lock lock = queue().lock();
    table.learnTraits(lock);
    const std::vector<std::byte> zeros(signature().argumentBlockBytes);
    request.arguments = zeros;
    if (signature().requiredLocalSize) request.localSize = signature().requiredLocalSize;
    const LaunchFacts launch(request, signature(), traits());
    const Specialization facts = table.assumptions().general(launch, effort);
    const bool isGuessable = facts.arguments.empty() && traits().size <= longest &&
                             traits().idDimensions <= request.dimensions && !traits().inlinedSize &&
                             !isPatient();
    if (table.size() > 0 || table.findOrder([](const auto &) { return true; })) return;
    if (isGuessable) return queue().finish(lock, table.order(facts, /*isTuned=*/false));
    lock.unlock();
    factory.forgetSharedSteps();
  }

  CodeFactory factory;
  KernelTuner tuner;
  VariantTable table;
  const CompilerSettings &settings;
  std::shared_ptr<const Siblings> siblings;
  size_t position = 0; ///< Among them.
  std::atomic<bool> isExpected = false;
  std::atomic<bool> hasAskedForTuned = false;
  std::shared_ptr<CompileJob> guess; ///< Under the compile queue's mutex.
};

} // namespace

std::vector<std::shared_ptr<CompiledKernel>>
makeJitKernels(std::vector<KernelSignature> signatures,
               const std::shared_ptr<const ProgramCode> &program, const Toolchain &toolchain) {
  const auto siblings = std::make_shared<Siblings>();
  std::vector<std::shared_ptr<CompiledKernel>> kernels;
  for (KernelSignature &signature : signatures) {
    const auto kernel = std::make_shared<JitKernel>(std::move(signature), program, toolchain);
    kernel->join(siblings, kernel);
    kernels.push_back(kernel);
  }
  return kernels;
}

} // namespace trefoil::compiler
