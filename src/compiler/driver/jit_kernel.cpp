#include "compiler/driver/jit_kernel.h"

#include "compiler/driver/dispatch.h"
#include "compiler/driver/effort.h"
#include "compiler/driver/launch_facts.h"
#include "compiler/driver/step_observers.h"
#include "compiler/explain/explanation.h"
#include "compiler/host/check/observe_checks.h"
#include "compiler/host/host_enqueue.h"
#include "compiler/jit/loaded_object.h"
#include "compiler/support/job_series.h"

#include <llvm/ADT/SmallVectorExtras.h>

#include <algorithm>
#include <mutex>

using namespace llvm;

namespace trefoil::compiler {
namespace {

template <typename T> StringRef bytesOf(const T &value) {
  static_assert(std::is_trivially_copyable_v<T>);
  return {reinterpret_cast<const char *>(&value), sizeof value};
}

template <typename T> T fromBytes(StringRef bytes) {
  T value;
  std::copy_n(bytes.begin(), sizeof value, reinterpret_cast<char *>(&value));
  return value;
}

std::string cacheKeyOf(const Specialization &facts) {
  std::string key;
  for (const Size3 &size : {facts.localSize.value_or(Size3{}), facts.globalSize,
                            facts.globalSizeMultiple, facts.gangRoom})
    key += bytesOf(size);
  for (auto flag : kSpecializationFlags)
    key += bytesOf(facts.*flag);
  key += bytesOf(facts.ownTiles);
  key += bytesOf(facts.effort);
  key += bytesOf(facts.subGroupSize);
  for (const KnownArgument &known : facts.arguments)
    key += bytesOf(std::array<uint64_t, 2>{known.offset, known.value});
  return key;
}

struct Variant {
  Specialization facts;
  VariantLayout layout;
  std::unique_ptr<LoadedObject> code;
  KernelEntry entry;
};

class JitKernel final : public CompiledKernel {
public:
  JitKernel(KernelSignature signature, std::shared_ptr<const ProgramCode> program,
            const Toolchain &toolchain)
      : kernelSignature(std::move(signature)), program(std::move(program)), toolchain(toolchain) {}

  const KernelSignature &signature() const override { return kernelSignature; }

  Dispatch prepare(const LaunchRequest &request) override {
    std::scoped_lock lock(mutex);
    // The first launch needs the flattened kernel twice: for its traits, and for its code.
    JobSeries<Compilation> pipeline;
    if (!traits) loadTraits(pipeline);
    LaunchFacts launch(request, kernelSignature, *traits);
    Effort effort = traits->isDebugged          ? Effort::Normal
                    : toolchain.settings.effort ? Effort(toolchain.settings.effort)
                                                : meter.choose(request, launch, *traits);
    size_t known = variants.size();
    const Variant &variant = variantFor(launch, effort, pipeline);
    const Size3 groupSize = variant.facts.ownTiles
                                ? chooseTile(request, kernelSignature, variant.layout.plan)
                                : *launch.localSize();
    Dispatch dispatch = makeDispatch(request, groupSize, variant.layout, variant.entry);
    dispatch.isNewCode = variants.size() > known;
    if (traits->inlinedSize && variant.facts.effort == Effort::Normal) meter.time(dispatch);
    if (toolchain.settings.check)
      observeChecks(dispatch, request, kernelSignature, toolchain.settings);
    return dispatch;
  }

  Size3 suggestLocalSize(const LaunchRequest &request) const override {
    return chooseLocalSize(request, kernelSignature);
  }

  unsigned idDimensions() override {
    std::scoped_lock lock(mutex);
    if (JobSeries<Compilation> pipeline; !traits) loadTraits(pipeline);
    return traits->idDimensions;
  }

private:
  const Variant &variantFor(const LaunchFacts &launch, Effort effort,
                            JobSeries<Compilation> &pipeline) {
    auto fitting = [&](Effort wanted) {
      return find_if(variants, [&](const Variant &variant) {
        return variant.facts.effort == wanted && launch.satisfies(variant.facts);
      });
    };
    if (auto found = fitting(effort); found != variants.end()) return *found;
    try {
      return addVariant(launch, effort, pipeline);
    } catch (const std::bad_alloc &) {
      auto slower = fitting(Effort::Normal);
      if (slower == variants.end()) throw;
      return *slower;
    }
  }

  /// Gives what the kernel cache has under `key`, or else has `produce` make it.
  std::string cached(StringRef key, JobSeries<Compilation> &pipeline,
                     function_ref<std::string(Compilation &)> produce) const {
    const Target &target = toolchain.target;
    StringRef parts[] = {program->digest,
                         kernelSignature.name,
                         key,
                         target.cpu,
                         target.features,
                         bytesOf(toolchain.settings.vectorWidth),
                         bytesOf(toolchain.settings.check),
                         bytesOf(toolchain.settings.explain),
                         bytesOf(toolchain.settings.debug)};
    // Compiling for gdb also writes the source files that it lists.
    const bool isCacheable = !traits || !traits->isDebugged;
    if (isCacheable && toolchain.settings.dumpDirectory.empty())
      if (std::optional<std::string> found = toolchain.cache.find(parts)) return *found;
    std::string value = pipeline.run([&](std::unique_ptr<Compilation> &stages) {
      if (!stages) {
        stages = std::make_unique<Compilation>(program->bitcode, kernelSignature, toolchain.target,
                                               toolchain.settings);
        runObserved(sharedSteps(), *stages);
      }
      return produce(*stages);
    });
    if (isCacheable) toolchain.cache.store(parts, value);
    return value;
  }

  void loadTraits(JobSeries<Compilation> &pipeline) {
    traits = fromBytes<KernelTraits>(cached(
        "traits", pipeline, [](Compilation &stages) { return bytesOf(stages.traits()).str(); }));
  }

  SymbolTable imports() const {
    SymbolTable symbols = program->variables;
    if (toolchain.settings.check) addCheckSymbols(symbols);
    addEnqueueSymbols(symbols);
    return symbols;
  }

  const Variant &addVariant(const LaunchFacts &launch, Effort effort,
                            JobSeries<Compilation> &pipeline) {
    auto earlier = map_to_vector(variants, [](const Variant &variant) { return &variant.facts; });
    Specialization facts = launch.nextVariant(earlier, effort, toolchain.target.naturalWidth());
    std::string bytes = cached(cacheKeyOf(facts), pipeline, [&](Compilation &stages) {
      stages.facts = facts;
      if (toolchain.settings.check) stages.wishes[&Plan::width] = 1;
      if (toolchain.settings.vectorWidth)
        stages.wishes[&Plan::width] = toolchain.settings.vectorWidth;
      const std::string slowSpots = runObserved(variantSteps(), stages);
      return bytesOf(VariantLayout{stages.plan, stages.entry.scratch}).str() + slowSpots + '\0' +
             stages.objectFile;
    });
    auto layout = fromBytes<VariantLayout>(bytes);
    auto [slowSpots, objectFile] = StringRef(bytes).drop_front(sizeof layout).split('\0');
    auto code = std::make_unique<LoadedObject>(objectFile.str(), imports());
    if (toolchain.settings.perf) code->announceToPerf(kernelSignature.name);
    auto entry = reinterpret_cast<KernelEntry>(code->find(kEntrySymbol));
    // The slow spots of a kernel built with -g are mostly those of its debugging.
    if (toolchain.settings.explain)
      errs() << explainVariant(kernelSignature, *traits, facts, layout.plan, toolchain.settings) +
                    (traits->isDebugged ? "" : slowSpots.str());
    return variants.emplace_back(Variant{std::move(facts), layout, std::move(code), entry});
  }

  const KernelSignature kernelSignature;
  const std::shared_ptr<const ProgramCode> program;
  const Toolchain &toolchain;

  std::mutex mutex;
  std::optional<KernelTraits> traits;
  std::vector<Variant> variants; ///< Earlier ones assume more.
  EffortMeter meter;
};

} // namespace

std::shared_ptr<CompiledKernel> makeJitKernel(KernelSignature signature,
                                              std::shared_ptr<const ProgramCode> program,
                                              const Toolchain &toolchain) {
  return std::make_shared<JitKernel>(std::move(signature), std::move(program), toolchain);
}

} // namespace trefoil::compiler
