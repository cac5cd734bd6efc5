#include "compiler/launch/explanation.h"

#include <llvm/Support/raw_ostream.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

StringRef describe(Plan::Reason reason) {
  switch (reason) {
  case Plan::Cheapest: break;
  case Plan::Setting: return "set by TREFOIL_VECTOR_WIDTH";
  case Plan::TooFewItems: return "there are no work-items to put side by side";
  case Plan::Locks: return "a loop with an atomic may be waiting for another work-item";
  case Plan::LargePrivateMemory: return "the private arrays are too large for more";
  case Plan::OwnVectors: return "the kernel is long, and its own vectors fill the registers";
  case Plan::KeptCalls:
    return "lanes would take long to compile, and wait until it has run for a while";
  case Plan::SubGroups: return "a gang is one sub-group";
  case Plan::Debugging: return "it was built with -g";
  }
  return "the cheapest by estimate";
}

void explainAssumptions(raw_ostream &out, const Specialization &facts, const Plan &plan) {
  out << (facts.effort == Effort::High ? "  high effort" : "  normal effort");
  if (plan.walksColumns) out << "; tiles are one gang wide";
  if (plan.flatGroups) out << "; gangs run across the rows of a group";
  if (!plan.alwaysFull) out << "; some gangs may have idle lanes";
  for (auto [dimension, size] : enumerate(facts.globalSize))
    if (size > 1) out << "; get_global_size(" << dimension << ") = " << size;
  if (any_of(facts.arguments, [](const KnownArgument &known) { return known.isFormat; }))
    out << "; for these image formats and samplers";
  if (!facts.smallBuffers) out << "; buffers may be over 1 GiB";
  if (!facts.smallRange) out << "; ids may not fit an int";
  out << "\n";
}

} // namespace

std::string explainVariant(const KernelSignature &signature, const Specialization &facts,
                           const Plan &plan) {
  std::string text;
  raw_string_ostream out(text);
  out << "trefoil: " << signature.name << ": width " << plan.width;
  if (plan.width > 1) out << " along dimension " << plan.laneDimension;
  out << " (" << describe(plan.reason) << ")";
  if (plan.rows > 1) out << "; " << plan.rows << " rows of dimension " << plan.rowDimension();
  if (plan.breadthFirst) out << "; loops run breadth-first";
  if (const std::optional<Size3> &size = facts.localSize)
    out << "; local size " << (*size)[0] << "x" << (*size)[1] << "x" << (*size)[2];
  if (facts.ownTiles) out << "; gangs ignore groups";
  if (!facts.disjointBuffers) out << "; buffers may overlap";
  for (const KnownArgument &known : facts.arguments)
    for (const ArgumentSignature &argument : signature.arguments)
      if (!known.isFormat && argument.offset == known.offset)
        out << "; " << argument.name << " = " << SignExtend64(known.value, 8 * known.bytes);
  out << "\n";
  explainAssumptions(out, facts, plan);
  return text;
}

} // namespace trefoil::compiler
