#include "compiler/driver/launch_facts.h"

#include "compiler/analysis/memory_access.h"
#include "contract/sub_groups.h"

#include <cstring>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// After this many variants, no more are made for the sake of scalar arguments or exact sizes.
constexpr size_t kMaxTunedVariants = 4;
/// After this many, not even for local sizes and image formats.
constexpr size_t kMaxShapedVariants = 8;

constexpr uint64_t kPreferredGroupSize = 256;
constexpr int64_t kFewestAssumedTrips = 32;

/// The most work-items of a dimension that one gang can take and leave work for all compute units.
uint64_t gangRoomOf(const LaunchRequest &request, unsigned dimension) {
  const Size3 &size = request.globalSize;
  uint64_t others = SaturatingMultiply(size[(dimension + 1) % 3], size[(dimension + 2) % 3]);
  uint64_t room = divideCeil(size[dimension], divideCeil(request.computeUnits, others));
  return room <= kMaxWidth / 2 ? bit_ceil(room) : 0;
}

/// The largest divisors that still leave a group for each compute unit, and whole gangs if
/// possible.
Size3 largestDivisors(const LaunchRequest &request) {
  const Size3 &global = request.globalSize;
  uint64_t items = SaturatingMultiply(SaturatingMultiply(global[0], global[1]), global[2]);
  uint64_t room = std::clamp<uint64_t>(items / request.computeUnits, 1, kPreferredGroupSize);
  Size3 local{};
  for (unsigned d = 0; d < 3; ++d) {
    uint64_t step = std::min({global[d] & -global[d], bit_floor(room), uint64_t(16)});
    local[d] = alignDown(std::min(room, global[d]), step);
    while (global[d] % local[d] != 0)
      local[d] -= step;
    room /= local[d];
  }
  return local;
}

uint64_t roomOf(const Specialization &facts, unsigned dimension) {
  return facts.gangRoom[dimension] ? facts.gangRoom[dimension] : kMaxWidth;
}

bool areDisjoint(std::span<const MemoryExtent> extents) {
  SmallVector<MemoryExtent, 16> sorted;
  for (const MemoryExtent &extent : extents) {
    if (extent.bytes == MemoryExtent::kUnknown) return false;
    if (extent.begin) sorted.push_back(extent);
  }
  sort(sorted, [](const MemoryExtent &a, const MemoryExtent &b) { return a.begin < b.begin; });
  for (size_t i = 1; i < sorted.size(); ++i)
    if (sorted[i - 1].begin + sorted[i - 1].bytes > sorted[i].begin) return false;
  return true;
}

/// Whether work-items that only ask for their ids are better run without regard to their groups.
bool shouldDissolveGroups(const Specialization &facts, unsigned naturalWidth) {
  if (!facts.localSize || !facts.uniformGroups) return false;
  uint64_t width = (*facts.localSize)[0];
  // Ids that are masks and shifts of the global id lose nothing.
  if (width >= naturalWidth) return has_single_bit(width) && facts.zeroOffset;
  return width < 4 || !has_single_bit(width);
}

} // namespace

Size3 chooseLocalSize(const LaunchRequest &request, const KernelSignature &signature) {
  return signature.requiredLocalSize ? *signature.requiredLocalSize : largestDivisors(request);
}

LaunchFacts::LaunchFacts(const LaunchRequest &request, const KernelSignature &signature,
                         const KernelTraits &traits)
    : request(request), signature(signature), traits(traits) {
  if (traits.observesGroups)
    facts.localSize = request.localSize ? *request.localSize : chooseLocalSize(request, signature);
  if (traits.observesSubGroups) facts.subGroupSize = subGroupSizeFor(signature, *facts.localSize);
  facts.inLockStep = traits.needsLockStep;
  facts.inWarps = traits.countsOnWarps;
  facts.globalSize = request.globalSize;
  facts.uniformGroups = facts.zeroOffset = facts.smallRange = true;
  for (unsigned d = 0; d < 3; ++d) {
    uint64_t size = request.globalSize[d], offset = request.globalOffset[d];
    facts.globalSizeMultiple[d] = std::min<uint64_t>(size & -size, kMaxWidth);
    facts.gangRoom[d] = gangRoomOf(request, d);
    facts.uniformGroups &= !facts.localSize || size % (*facts.localSize)[d] == 0;
    facts.zeroOffset &= offset == 0;
    facts.smallRange &= SaturatingAdd(size, offset) <= kSmallRange;
  }
  facts.smallBuffers = all_of(request.extents, [](const MemoryExtent &extent) {
    return extent.bytes <= kSmallBufferBytes;
  });
  facts.disjointBuffers = areDisjoint(request.extents);
}

uint64_t LaunchFacts::read(uint32_t offset, uint32_t bytes) const {
  uint64_t value = 0;
  std::memcpy(&value, request.arguments.data() + offset, bytes);
  return value;
}

bool LaunchFacts::steers(size_t argument) const {
  return argument < KernelTraits::kTrackedArguments && traits.steeringArguments[argument] &&
         signature.arguments[argument].kind == ArgumentKind::Value &&
         signature.arguments[argument].size <= sizeof(uint64_t);
}

double LaunchFacts::items() const {
  const Size3 &size = request.globalSize;
  return double(size[0]) * double(size[1]) * double(size[2]);
}

double LaunchFacts::estimateWork() const {
  int64_t trips = kFewestAssumedTrips;
  for (auto [index, slot] : enumerate(signature.arguments))
    if (steers(index))
      trips = std::max(trips, SignExtend64(read(slot.offset, slot.size), 8 * slot.size));
  return items() * (traits.fixedWork + traits.workPerTrip * double(trips));
}

bool LaunchFacts::holds(const KnownArgument &known) const {
  return read(known.offset, known.bytes) == known.value;
}

bool LaunchFacts::satisfies(const Specialization &assumed) const {
  for (unsigned d = 0; d < 3; ++d) {
    uint64_t size = request.globalSize[d];
    if ((assumed.globalSize[d] && assumed.globalSize[d] != size) ||
        roomOf(assumed, d) < roomOf(facts, d) ||
        assumed.globalSizeMultiple[d] > facts.globalSizeMultiple[d])
      return false;
  }
  return assumed.subGroupSize == facts.subGroupSize &&
         (!assumed.localSize || assumed.localSize == facts.localSize) &&
         all_of(kSpecializationFlags, [&](auto flag) { return !(assumed.*flag) || facts.*flag; }) &&
         all_of(assumed.arguments, [&](const KnownArgument &known) { return holds(known); });
}

void LaunchFacts::addArguments(Specialization &variant, bool withScalars) const {
  auto add = [&](uint32_t offset, uint32_t bytes, bool isFormat) {
    variant.arguments.push_back({offset, bytes, read(offset, bytes), isFormat});
  };
  for (auto [index, slot] : enumerate(signature.arguments)) {
    if (slot.kind == ArgumentKind::Sampler) add(slot.offset, 4, true);
    if (slot.kind == ArgumentKind::Image) {
      add(slot.offset + offsetof(ImageDescriptor, channelOrder), 4, true);
      add(slot.offset + offsetof(ImageDescriptor, channelType), 4, true);
    }
    if (withScalars && steers(index)) add(slot.offset, slot.size, false);
  }
}

void LaunchFacts::giveUpChangedFacts(Specialization &variant, const Specialization &earlier) const {
  for (auto flag : kSpecializationFlags)
    variant.*flag &= earlier.*flag;
  bool isAsTuned = earlier.effort == variant.effort;
  for (unsigned d = 0; d < 3; ++d) {
    if (earlier.globalSize[d] != variant.globalSize[d] && (isAsTuned || earlier.globalSize[d]))
      variant.globalSize[d] = 0;
    // Sizes that double or halve, as in a tuner's search, must not get a variant at each step.
    if (roomOf(earlier, d) < roomOf(variant, d)) variant.gangRoom[d] = 0;
    if (!isAsTuned) continue;
    if (roomOf(earlier, d) > roomOf(variant, d)) variant.gangRoom[d] = earlier.gangRoom[d];
    uint64_t &multiple = variant.globalSizeMultiple[d];
    multiple = earlier.globalSizeMultiple[d] > multiple ? 1 : earlier.globalSizeMultiple[d];
  }
  if (isAsTuned)
    erase_if(variant.arguments, [&](const KnownArgument &known) {
      return !known.isFormat && !is_contained(earlier.arguments, known);
    });
}

Specialization LaunchFacts::nextVariant(ArrayRef<const Specialization *> earlier, Effort effort,
                                        unsigned naturalWidth) const {
  Specialization variant = facts;
  variant.effort = effort;
  size_t peers = count_if(earlier, [&](const Specialization *v) { return v->effort == effort; });
  bool isTuned = effort == Effort::High && peers < kMaxTunedVariants && !traits.isHuge;
  for (unsigned d = 0; d < 3; ++d)
    if (d < request.dimensions && !(isTuned && traits.steeringGlobalSize[d]))
      variant.globalSize[d] = 0;
  if (peers < kMaxShapedVariants)
    addArguments(variant, isTuned);
  else
    variant.localSize.reset();
  for (const Specialization *other : earlier)
    giveUpChangedFacts(variant, *other);
  variant.ownTiles =
      !traits.observesGroups || (!traits.cooperates && shouldDissolveGroups(variant, naturalWidth));
  // Gangs that follow whole groups are the same for any number of groups.
  if (traits.isHuge || (!variant.ownTiles && variant.localSize && variant.uniformGroups)) {
    for (unsigned d = 0; d < request.dimensions; ++d)
      variant.gangRoom[d] = 0;
    variant.globalSizeMultiple = {1, 1, 1};
  }
  return variant;
}

} // namespace trefoil::compiler
