#include "compiler/driver/assumptions.h"

#include <llvm/ADT/SmallVectorExtras.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// After this many tuned variants, no more assume scalars.
constexpr size_t kMaxTunedVariants = 3;
/// After this many variants of one effort, each new one serves all launches of the earlier ones.
constexpr size_t kMaxShapedVariants = 8;
constexpr double kFewItems = 1 << 13;

/// Launches of further kinds share one entry of a tally.
constexpr size_t kMaxKinds = 8;
constexpr double kMostOfTheTime = 0.75;

/// Whether work-items that only ask for their ids are better run without regard to their groups.
bool shouldDissolveGroups(const Specialization &facts, unsigned naturalWidth) {
  if (!facts.localSize || !facts.uniformGroups) return false;
  uint64_t width = (*facts.localSize)[0];
  // Ids that are masks and shifts of the global id lose nothing.
  if (width >= naturalWidth) return has_single_bit(width) && facts.zeroOffset;
  return width < 4 || !has_single_bit(width);
}

/// Sizes that double or halve, as in a tuner's search, must not get a variant at each step.
void giveUpChangedSizes(Specialization &facts, const Specialization &earlier) {
  for (unsigned d = 0; d < 3; ++d) {
    if (earlier.globalSize[d] != facts.globalSize[d]) facts.globalSize[d] = 0;
    facts.gangRoom[d] = earlier.room(d) < facts.room(d) ? 0 : earlier.gangRoom[d];
    uint64_t &multiple = facts.globalSizeMultiple[d];
    multiple = earlier.globalSizeMultiple[d] > multiple ? 1 : earlier.globalSizeMultiple[d];
  }
}

void dropScalars(Specialization &facts) {
  erase_if(facts.arguments, [](const KnownArgument &known) { return !known.isFormat; });
  for (uint64_t &size : facts.globalSize)
    if (size > 1) size = 0;
}

void giveUpChangedFacts(Specialization &facts, ArrayRef<const Specialization *> earlier) {
  const auto peers = filter_to_vector(
      earlier, [&](const Specialization *other) { return other->effort == facts.effort; });
  if (peers.size() >= kMaxTunedVariants) dropScalars(facts);
  for (const Specialization *peer : peers) {
    giveUpChangedSizes(facts, *peer);
    erase_if(facts.arguments, [&](const KnownArgument &known) {
      return !known.isFormat && !is_contained(peer->arguments, known);
    });
    if (peers.size() >= kMaxShapedVariants) keepCommonFacts(facts, *peer);
  }
}

} // namespace

void keepCommonFacts(Specialization &facts, const Specialization &other) {
  for (auto flag : kSpecializationFlags)
    facts.*flag &= other.*flag;
  facts.twinBuffers = facts.disjointBuffers ? facts.twinBuffers | other.twinBuffers : 0;
  if (facts.localSize != other.localSize) facts.localSize.reset();
  for (unsigned d = 0; d < 3; ++d) {
    if (facts.globalSize[d] != other.globalSize[d]) facts.globalSize[d] = 0;
    if (facts.room(d) < other.room(d)) facts.gangRoom[d] = other.gangRoom[d];
    facts.groupRoom[d] = std::max(facts.groupRoom[d], other.groupRoom[d]);
    facts.globalSizeMultiple[d] =
        std::min(facts.globalSizeMultiple[d], other.globalSizeMultiple[d]);
  }
  erase_if(facts.arguments,
           [&](const KnownArgument &known) { return !is_contained(other.arguments, known); });
}

unsigned rankOf(const Specialization &facts) {
  constexpr unsigned kPerTwin = 1 << 6, kPerFlag = 1 << 13, kPerEffort = 1 << 17;
  unsigned rank =
      kPerEffort * unsigned(facts.effort) + facts.arguments.size() + facts.localSize.has_value();
  for (auto flag : kSpecializationFlags)
    rank += facts.*flag ? kPerFlag : 0;
  rank -= kPerTwin * popcount(facts.twinBuffers);
  for (unsigned d = 0; d < 3; ++d)
    rank += (facts.globalSize[d] != 0) + Log2_64(facts.globalSizeMultiple[d]) +
            Log2_64(kMaxWidth / facts.room(d));
  return rank;
}

Specialization Assumptions::general(const LaunchFacts &launch) const {
  Specialization facts = launch.exactFacts();
  facts.effort = Effort::Normal;
  dropScalars(facts);
  std::fill_n(facts.globalSize.begin(), launch.request.dimensions, 0);
  // Code without masks is quicker to compile, which matters more than a second size to few items.
  if (launch.items() >= kFewItems) facts.globalSizeMultiple = {1, 1, 1};
  giveUpChangedFacts(facts, earlier);
  return settled(std::move(facts));
}

Specialization Assumptions::tuned(Specialization facts) const {
  giveUpChangedFacts(facts, earlier);
  return settled(std::move(facts));
}

Specialization Assumptions::settled(Specialization facts) const {
  facts.ownTiles =
      !traits.observesGroups || (!traits.cooperates && shouldDissolveGroups(facts, naturalWidth));
  if (facts.effort == Effort::Normal || !facts.localSize || !facts.uniformGroups)
    facts.groupRoom = {1, 1, 1};
  facts.exceedsCache &= facts.effort == Effort::High;
  // Gangs that follow whole groups are the same for any number of groups.
  if (traits.isHuge || (!facts.ownTiles && facts.localSize && facts.uniformGroups)) {
    for (unsigned d = 0; d < 3; ++d)
      if (facts.globalSize[d] != 1) facts.gangRoom[d] = 0;
    facts.globalSizeMultiple = {1, 1, 1};
  }
  return facts;
}

void FactTally::add(const Specialization &exactFacts, double seconds) {
  auto kind = std::ranges::find(kinds, exactFacts, &Kind::facts);
  if (kind == kinds.end() && kinds.size() < kMaxKinds) {
    kind = kinds.insert(kind, {exactFacts, 0, 0});
  } else if (kind == kinds.end()) {
    // Sub-group sizes agree, as one variant serves all these launches.
    kind = std::ranges::min_element(kinds, {}, &Kind::seconds);
    keepCommonFacts(kind->facts, exactFacts);
  }
  kind->seconds += seconds;
  ++kind->launches;
}

Specialization FactTally::take() {
  std::ranges::sort(kinds, std::greater(), &Kind::seconds);
  double total = 0;
  for (const Kind &kind : kinds)
    total += kind.seconds;
  Kind most = kinds.front();
  for (const Kind &kind : drop_begin(kinds)) {
    if (most.seconds >= kMostOfTheTime * total) break;
    keepCommonFacts(most.facts, kind.facts);
    most.seconds += kind.seconds;
    most.launches += kind.launches;
  }
  kinds.clear();
  if (most.launches < 2) dropScalars(most.facts);
  return most.facts;
}

} // namespace trefoil::compiler
