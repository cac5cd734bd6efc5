#include "compiler/explain/explanation.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

StringRef describe(Plan::Reason reason, const CompilerSettings &settings) {
  switch (reason) {
  case Plan::Cheapest: break;
  case Plan::Measured: return "the fastest in trials";
  case Plan::Setting:
    return !settings.plans.empty() ? "set by TREFOIL_PLAN"
           : settings.vectorWidth  ? "set by TREFOIL_VECTOR_WIDTH"
                                   : "set by TREFOIL_CHECK";
  case Plan::TooFewItems: return "there are no work-items to put side by side";
  case Plan::LocalRaces: return "neighbours may share local memory without a barrier";
  case Plan::LargePrivateMemory: return "the private arrays are too large for more";
  case Plan::OwnVectors: return "the kernel is long, and its own vectors fill the registers";
  case Plan::KeptCalls:
    return "lanes would take long to compile, and wait until it has run for a while";
  case Plan::SubGroups: return "a gang is one sub-group";
  case Plan::Warps: return "volatile local memory may count on a warp's lock-step";
  case Plan::Debugging: return "it was built with -g";
  }
  return "the cheapest by estimate";
}

std::string describe(const KnownArgument &known, const KernelSignature &signature) {
  const auto argument =
      std::ranges::find(signature.arguments, known.offset, &ArgumentSignature::offset);
  const bool isUnsigned = is_contained({"uchar", "ushort", "uint", "ulong"}, argument->typeName);
  return argument->name + " = " +
         (isUnsigned ? utostr(known.value) : itostr(SignExtend64(known.value, 8 * known.bytes)));
}

std::string describePlan(const KernelSignature &signature, const Specialization &facts,
                         const Plan &plan, const CompilerSettings &settings) {
  std::string text;
  raw_string_ostream out(text);
  out << "width " << plan.width;
  if (plan.width > 1) out << " along dimension " << plan.laneDimension;
  out << " (" << describe(plan.reason, settings) << ")";
  if (plan.rows > 1) out << "; " << plan.rows << " rows of dimension " << plan.rowDimension();
  if (plan.breadthFirst) out << "; loops run breadth-first";
  if (const std::optional<Size3> &size = facts.localSize)
    out << "; local size " << (*size)[0] << "x" << (*size)[1] << "x" << (*size)[2];
  if (plan.acrossGroups) out << "; each lane is in a group of its own";
  if (plan.runsInTiles(facts)) out << "; gangs ignore groups";
  if (!facts.disjointBuffers) out << "; buffers may overlap";
  if (facts.twinBuffers)
    out << "; " << popcount(facts.twinBuffers) << " of the buffers may overlap";
  for (const KnownArgument &known : facts.arguments)
    if (!known.isFormat) out << "; " << describe(known, signature);
  out << "; plan " << toText(plan);
  return text;
}

SmallVector<std::string> listRemarks(const KernelTraits &traits, const Specialization &facts,
                                     const Plan &plan, const CompilerSettings &settings) {
  SmallVector<std::string> remarks;
  if (facts.effort == Effort::Normal && !traits.isDebugged)
    remarks.emplace_back(settings.effort ? "less optimised (set by TREFOIL_EFFORT)"
                                         : "less optimised until launches are larger or many");
  if (plan.narrowTiles) remarks.emplace_back("tiles are one gang wide");
  if (plan.bypassesCache) remarks.emplace_back("whole lines of output go straight to memory");
  if (plan.flatGroups) remarks.emplace_back("gangs run across the rows of a group");
  if (plan.mayWait) remarks.emplace_back("a loop may wait for another work-item");
  if (!plan.alwaysFull) remarks.emplace_back("some gangs may have idle lanes");
  for (auto [dimension, size] : enumerate(facts.globalSize))
    if (size > 1) remarks.push_back(formatv("get_global_size({0}) = {1}", dimension, size));
  // The checks ask for all ids.
  if (!settings.check && traits.idDimensions > 1 && facts.globalSize[traits.idDimensions - 1] == 1)
    remarks.push_back(
        formatv("uses ids of {0} dimensions, but the last has size 1", traits.idDimensions));
  if (any_of(facts.arguments, [](const KnownArgument &known) { return known.isFormat; }))
    remarks.emplace_back("only for these image formats and samplers");
  if (!facts.smallBuffers) remarks.emplace_back("buffers may be over 1 GiB");
  if (!facts.smallRange) remarks.emplace_back("ids may not fit an int");
  return remarks;
}

} // namespace

std::string explainVariant(const KernelSignature &signature, const KernelTraits &traits,
                           const Specialization &facts, const Plan &plan, const PlanWishes &wishes,
                           const CompilerSettings &settings) {
  SmallVector<std::string> remarks = listRemarks(traits, facts, plan, settings);
  if (!settings.plans.empty() && !wishes.areMetBy(plan))
    remarks.push_back("this kernel and launch allow no plan with " + wishes.toText());
  return formatv("trefoil: {0}: {1}\n{2}", signature.label(),
                 describePlan(signature, facts, plan, settings),
                 remarks.empty() ? "" : "  " + join(remarks, "; ") + "\n");
}

std::string explainCandidates(ArrayRef<Plan> candidates) {
  std::string text;
  for (const Plan &plan : candidates)
    text += formatv("  candidate {0}: estimated at {1:f2} times the first\n", toText(plan),
                    plan.cyclesPerItem / candidates.front().cyclesPerItem);
  return text;
}

std::string explainTrial(const KernelSignature &signature, const Plan &challenger, const Plan &best,
                         double ratio, bool hasWon) {
  return formatv("trefoil: {0}: trial {1}: {2} took {3:f2} times as long as {4}\n",
                 signature.label(), hasWon ? "won" : "lost", toText(challenger), ratio,
                 toText(best));
}

std::string explainSettled(const KernelSignature &signature, const Plan &best) {
  return formatv("trefoil: {0}: settled on {1}\n", signature.label(), toText(best));
}

} // namespace trefoil::compiler
