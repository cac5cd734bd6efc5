#include "compiler/driver/code_factory.h"

#include "compiler/driver/compile_queue.h"
#include "compiler/driver/step_observers.h"
#include "compiler/host/check/observe_checks.h"
#include "compiler/host/host_assert.h"
#include "compiler/host/host_enqueue.h"
#include "compiler/support/byte_stream.h"

#include <llvm/Support/SaveAndRestore.h>

#include <ctime>

using namespace llvm;

namespace trefoil::compiler {

// These name every field, so that they stop compiling when one is added.

static void transfer(auto &stream, KnownArgument &known) {
  auto &[offset, bytes, value, isFormat] = known;
  stream(offset, bytes, value, isFormat);
}

static void transfer(auto &stream, Specialization &facts) {
  auto &[localSize, ownTiles, globalSize, globalSizeMultiple, gangRoom, groupRoom, arguments,
         uniformGroups, zeroOffset, smallRange, smallBuffers, disjointBuffers, exceedsCache,
         twinBuffers, effort, subGroupSize, inLockStep, inWarps] = facts;
  Size3 local = localSize.value_or(Size3{});
  for (unsigned d = 0; d < 3; ++d)
    stream(local[d], globalSize[d], globalSizeMultiple[d], gangRoom[d], groupRoom[d]);
  if (local[0] != 0) localSize = local;
  stream(ownTiles, arguments, uniformGroups, zeroOffset, smallRange, smallBuffers, disjointBuffers,
         exceedsCache, twinBuffers, effort, subGroupSize, inLockStep, inWarps);
}

namespace {

/// Of the variants of one kernel that the cache lists.
constexpr size_t kMaxListedVariants = 32;

template <typename T> std::string bytesOf(const T &value) {
  static_assert(std::is_trivially_copyable_v<T>);
  return {reinterpret_cast<const char *>(&value), sizeof value};
}

template <typename T> T take(ByteReader &reader) {
  T value;
  copy(reader.take(sizeof value), reinterpret_cast<char *>(&value));
  return value;
}

std::string encode(CompiledCode &code) {
  ByteWriter writer{bytesOf(code.layout) + bytesOf(code.seconds) + bytesOf(code.candidates.size())};
  for (const Plan &plan : code.candidates)
    writer.bytes += bytesOf(plan);
  writer(code.slowSpots, code.codeMap, code.objectFile);
  return std::move(writer.bytes);
}

CompiledCode decode(StringRef bytes) {
  ByteReader reader(bytes);
  CompiledCode code{.layout = take<CodeLayout>(reader), .seconds = take<double>(reader)};
  code.candidates.resize(take<size_t>(reader));
  for (Plan &plan : code.candidates)
    plan = take<Plan>(reader);
  reader(code.slowSpots, code.codeMap, code.objectFile);
  return code;
}

// It names every field, so that it stops compiling when one is added.
void addToKey(ByteWriter &key, const CompilerSettings &settings) {
  // The others reach the code only through the facts, the wishes and the target, or not at all.
  const auto &[vectorWidth, effort, plans, trials, fusion, cpu, cacheDirectory, cacheBytes,
               dumpDirectory, explain, check, checkLog, debug, perf, profileDirectory, verify,
               spirvRunner, spirvTranslator, watchBackgroundJob] = settings;
  key(explain, check, debug, profileDirectory.empty());
}

PlanWishes wishesFor(const KernelSignature &kernel, const CompilerSettings &settings) {
  PlanWishes wishes;
  // A checked kernel spends its time in calls, which lanes would make one by one.
  if (settings.check) wishes[&Plan::width] = 1;
  if (settings.vectorWidth) wishes[&Plan::width] = settings.vectorWidth;
  for (const bool isNamed : {false, true})
    for (const ForcedPlan &plan : settings.plans)
      if (isNamed ? plan.kernel == kernel.name || plan.kernel == kernel.label()
                  : plan.kernel.empty())
        wishes.overrideWith(plan.wishes);
  return wishes;
}

/// Of this thread, so that a busy machine does not add to it.
double cpuSeconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return double(time.tv_sec) + 1e-9 * double(time.tv_nsec);
}

} // namespace

std::string encodeFacts(Specialization facts) {
  ByteWriter writer;
  writer(facts);
  return std::move(writer.bytes);
}

CodeFactory::CodeFactory(KernelSignature signature, std::shared_ptr<const ProgramCode> program,
                         const Toolchain &toolchain)
    : signature(std::move(signature)), toolchain(toolchain),
      usersWishes(wishesFor(this->signature, toolchain.settings)), program(std::move(program)) {}

CodeFactory::~CodeFactory() { forgetSharedSteps(); }

void CodeFactory::forgetSharedSteps() { delete begun.exchange(nullptr); }

std::unique_ptr<Compilation> CodeFactory::runSharedSteps() const {
  auto compilation = std::make_unique<Compilation>(program->bitcode, signature, toolchain.target,
                                                   toolchain.settings);
  if (program->derive)
    program->derive(*compilation);
  else
    runObserved(sharedSteps(), *compilation);
  return compilation;
}

void CodeFactory::watch(const std::function<void()> &body) const {
  const auto watcher = toolchain.settings.watchBackgroundJob;
  thread_local bool isWatched = false; // A guess runs its order as a job within its own.
  if (!watcher || isWatched || !CompileQueue::isInBackground()) return body();
  const SaveAndRestore watching(isWatched, true);
  watcher(signature.label(), body);
}

AccessModel CodeFactory::findModel(ArrayRef<Pin> pins) const {
  const std::string key = "model" + encodePins(pins) + codeKey({}, {});
  std::optional<std::string> model = find(key);
  if (!model) {
    model = runOnCompilerThread([&] {
      Compilation compilation(program->bitcode, signature, toolchain.target, toolchain.settings);
      return encodeModel(loadPart(compilation, program->bitcode, signature, pins).modelled.model);
    });
    store(key, *model);
  }
  AccessModel found = decodeModel(*model);
  found.pins = pins;
  return found;
}

KernelTraits CodeFactory::findTraits() {
  const std::string key = "traits" + codeKey({}, {});
  KernelTraits traits;
  if (const std::optional<std::string> found = find(key)) {
    ByteReader reader(*found);
    traits = take<KernelTraits>(reader);
  } else {
    auto series = std::make_unique<JobSeries<Compilation>>();
    traits = series->run([&](std::unique_ptr<Compilation> &compilation) {
      compilation = runSharedSteps();
      return compilation->traits();
    });
    delete begun.exchange(series.release());
    store(key, bytesOf(traits));
  }
  isCacheable = !traits.isDebugged;
  fingerprint = traits.fingerprint;
  return traits;
}

std::optional<CompiledCode> CodeFactory::findCode(const Specialization &facts,
                                                  const PlanWishes &wishes) const {
  const std::optional<std::string> found = find(codeKey(facts, wishes));
  return found ? std::optional(decode(*found)) : std::nullopt;
}

CompiledCode CodeFactory::compile(const Specialization &facts, const PlanWishes &wishes) {
  if (std::optional<CompiledCode> found = findCode(facts, wishes)) return std::move(*found);
  std::unique_ptr<JobSeries<Compilation>> series(begun.exchange(nullptr));
  if (!series) series = std::make_unique<JobSeries<Compilation>>();
  const bool givesWay = CompileQueue::isSpeculating();
  CompiledCode result = series->run([&](std::unique_ptr<Compilation> &compilation) {
    const double start = cpuSeconds();
    CompiledCode code;
    if (!compilation) compilation = runSharedSteps();
    if (givesWay)
      compilation->context.setYieldCallback(
          [](LLVMContext *, void *) { CompileQueue::instance().giveWay(); }, nullptr);
    compilation->facts = facts;
    compilation->wishes = wishes;
    Findings findings = runObserved(variantSteps(), *compilation);
    code.slowSpots = std::move(findings.slowSpots);
    code.codeMap = std::move(findings.codeMap);
    code.layout = {compilation->plan, compilation->entry.scratch};
    code.candidates = std::move(compilation->candidates);
    code.objectFile = std::move(compilation->objectFile);
    compilation.reset();
    code.seconds = cpuSeconds() - start;
    return code;
  });
  store(codeKey(facts, wishes), encode(result));
  return result;
}

std::unique_ptr<LoadedObject> CodeFactory::load(const CompiledCode &code) const {
  SymbolTable imports = program->variables;
  if (toolchain.settings.check) addCheckSymbols(imports);
  addAssertSymbol(imports);
  addEnqueueSymbols(imports);
  auto object = std::make_unique<LoadedObject>(code.objectFile, imports);
  if (toolchain.settings.perf) object->announceToPerf(signature.label());
  return object;
}

std::vector<Specialization> CodeFactory::listVariants() const {
  std::vector<Specialization> variants;
  if (const std::optional<std::string> found = find("variants" + codeKey({}, usersWishes)))
    ByteReader{*found}(variants);
  return variants;
}

// Of two writers at the same moment, one may be lost. Its code is then found by its facts alone.
void CodeFactory::addToList(const Specialization &facts) const {
  std::vector<Specialization> variants = listVariants();
  if (is_contained(variants, facts)) return;
  if (variants.size() == kMaxListedVariants) variants.pop_back();
  variants.insert(variants.begin(), facts);
  ByteWriter writer;
  writer(variants);
  store("variants" + codeKey({}, usersWishes), writer.bytes);
}

std::optional<std::string> CodeFactory::findTrials(const Specialization &facts) const {
  return find(trialsKey(facts));
}

void CodeFactory::storeTrials(const Specialization &facts, StringRef results) const {
  store(trialsKey(facts), results);
}

std::string CodeFactory::keyOf(const Specialization &facts, const PlanWishes &wishes) const {
  ByteWriter key;
  key(std::string(signature.name), wishes.toText(), std::string(toolchain.target.cpu),
      std::string(toolchain.target.features), unsigned(toolchain.target.vectorBits));
  return key.bytes + encodeFacts(facts);
}

std::string CodeFactory::codeKey(const Specialization &facts, const PlanWishes &wishes) const {
  ByteWriter key{"code" + program->digest + keyOf(facts, wishes)};
  addToKey(key, toolchain.settings);
  return std::move(key.bytes);
}

// A wrong entry could only choose a slower plan. So results serve other builds of the same kernel,
// such as the one with source lines that TREFOIL_EXPLAIN needs.
std::string CodeFactory::trialsKey(const Specialization &facts) const {
  return "trials" + bytesOf(fingerprint) + keyOf(facts, usersWishes);
}

std::optional<std::string> CodeFactory::find(StringRef key) const {
  if (!isCacheable || !toolchain.settings.dumpDirectory.empty()) return std::nullopt;
  return toolchain.cache.find(key);
}

void CodeFactory::store(StringRef key, StringRef value) const {
  if (isCacheable) toolchain.cache.store(key, value);
}

} // namespace trefoil::compiler
