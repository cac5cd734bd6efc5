#include "compiler/driver/chains/derived_codes.h"

#include "compiler/driver/chains/kernel_footprints.h"
#include "compiler/driver/compilation.h"
#include "compiler/driver/forecast.h"
#include "compiler/driver/pipeline.h"
#include "compiler/explain/chain_report.h"
#include "compiler/link/kernel_signatures.h"
#include "compiler/support/digest.h"

using namespace llvm;

namespace trefoil::compiler {
namespace {

constexpr double kShareOfCompileTime = 0.25;
/// Bounds all compiles together, for a program whose chains never repeat.
constexpr double kFreeSeconds = 2, kShareOfRunTime = 0.03;
/// It is also the name of a file for TREFOIL_DUMP.
constexpr size_t kLongestName = 100;

/// What a job needs of a part, as the application may release its program meanwhile.
struct PartSource {
  std::shared_ptr<const ProgramCode> program;
  KernelSignature signature;
  std::shared_ptr<const AccessModel> model;
};

void derive(Compilation &c, const Recipe &recipe, ArrayRef<PartSource> sources) {
  std::vector<LoadedPart> parts;
  for (const PartSource &source : sources) {
    parts.push_back(loadPart(c, source.program->bitcode, source.signature, source.model->pins));
    if (encodeModel(parts.back().modelled.model) != encodeModel(*source.model))
      throw CompileError("the accesses of " + source.signature.name + " have changed");
  }
  c.module = deriveKernel(recipe, std::move(parts), c.signature.name, c.optimizer);
  c.kernel = c.module->getFunction(c.signature.name);
  c.target.applyTo(*c.kernel);
  verify(*c.kernel, "in a derived kernel");
}

std::shared_ptr<const DerivedCode> load(const CodeFactory &factory, const Specialization &facts,
                                        const CompiledCode &compiled) {
  auto code = std::make_shared<DerivedCode>(
      DerivedCode{factory.signature, facts, compiled.layout, factory.load(compiled)});
  code->entry = reinterpret_cast<KernelEntry>(code->object->find(kEntrySymbol));
  return code;
}

} // namespace

std::shared_ptr<CodeFactory> DerivedCodes::makeFactory(const Draft &draft,
                                                       const std::string &digest) const {
  std::vector<PartSource> sources;
  for (const Member *member : draft.members) {
    const CodeFactory &factory = KernelFootprints::of(*member->command).factory;
    sources.push_back({factory.program, factory.signature, member->model});
  }
  KernelSignature signature = sources.front().signature;
  std::string label = signature.label();
  for (const PartSource &source : drop_begin(sources)) {
    append_range(signature.arguments, source.signature.arguments);
    signature.privateBytes += source.signature.privateBytes;
    if (label.size() < kLongestName) label += "+" + source.signature.label();
  }
  signature.name = sources.size() == 1 ? label + "+tile" : label;
  signature.readableName.clear();
  if (!draft.recipe.isFed) signature.requiredLocalSize.reset();
  signature.arguments.resize(signature.arguments.size() + draft.recipe.arrays.size(),
                             {.kind = ArgumentKind::GlobalPointer});
  layOutArguments(signature);

  auto program = std::make_shared<ProgramCode>(ProgramCode{.digest = digest});
  program->derive = [recipe = draft.recipe, sources = std::move(sources)](Compilation &c) {
    derive(c, recipe, sources);
  };
  return std::make_shared<CodeFactory>(std::move(signature), std::move(program), toolchain);
}

void DerivedCodes::order(const std::shared_ptr<Entry> &entry,
                         const std::shared_ptr<CodeFactory> &factory, const Specialization &facts,
                         const PlanWishes &wishes) {
  entry->job = std::make_shared<CompileJob>([factory, facts, wishes, weak = std::weak_ptr(entry)] {
    if (weak.expired()) return;
    try {
      factory->watch([&] {
        std::shared_ptr<const DerivedCode> code =
            load(*factory, facts, factory->compile(facts, wishes));
        const std::shared_ptr<Entry> entry = weak.lock();
        const CompileQueue::Lock lock = CompileQueue::instance().lock();
        if (entry) entry->code = std::move(code);
      });
    } catch (const CompileError &error) {
      if (factory->toolchain.settings.explain)
        errs() << explainFailedChain(factory->signature.label(), error.what());
      throw;
    }
  });
  CompileQueue::instance().submitFirst(entry->job);
}

DerivedCodes::Answer DerivedCodes::find(const Draft &draft, const Specialization &facts,
                                        const PlanWishes &wishes, double seconds) {
  std::string recipe = encodeRecipe(draft.recipe);
  SmallVector<StringRef> parts;
  KernelTraits traits;
  for (const Member *member : draft.members) {
    const CodeFactory &factory = KernelFootprints::of(*member->command).factory;
    parts.append({factory.program->digest, factory.signature.name});
    recipe += encodePins(member->model->pins);
    traits.size += member->model->instructions;
  }
  parts.push_back(recipe);
  const std::string digest = digestOf(parts), key = digest + encodeFacts(facts);

  CompileQueue &queue = CompileQueue::instance();
  CompileQueue::Lock lock = queue.lock();
  const auto [entry, isNew, dropped] = entries.obtain(key);
  entry->seconds += seconds;
  const bool waits = toolchain.settings.fusion == Fusion::Always;
  offeredSeconds += seconds;
  const double cost = expectedCompileSeconds(traits, nullptr);
  const bool isDue = waits || (entry->seconds >= kShareOfCompileTime * cost &&
                               orderedSeconds <= kFreeSeconds + kShareOfRunTime * offeredSeconds);
  if (entry->needsJob() && (isNew || isDue)) {
    lock.unlock();
    const std::shared_ptr<CodeFactory> factory = makeFactory(draft, digest);
    PlanWishes all = wishes;
    all.overrideWith(factory->usersWishes);
    const std::optional<CompiledCode> cached = factory->findCode(facts, all);
    std::shared_ptr<const DerivedCode> code = cached ? load(*factory, facts, *cached) : nullptr;
    lock.lock();
    if (code) entry->code = std::move(code);
    if (entry->needsJob() && isDue) {
      orderedSeconds += cost;
      order(entry, factory, facts, all);
    }
  }
  if (waits && entry->job) queue.finish(lock, std::shared_ptr(entry->job));
  if (!entry->code) return {.hasFailed = entry->job && entry->job->error};
  const Plan &plan = entry->code->layout.plan;
  return plan.mayWait || plan.mayTrap ? Answer{.hasFailed = true} : Answer{entry->code};
}

} // namespace trefoil::compiler
