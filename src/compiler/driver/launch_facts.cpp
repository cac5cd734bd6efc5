#include "compiler/driver/launch_facts.h"

#include "compiler/analysis/memory_access.h"
#include "contract/sub_groups.h"

#include <llvm/ADT/Hashing.h>

#include <cstring>

using namespace llvm;

namespace trefoil::compiler {
namespace {

constexpr uint64_t kPreferredGroupSize = 256;
constexpr int64_t kFewestAssumedTrips = 32;
/// Caches keep a good part of data that is somewhat larger than they are.
constexpr double kCachesToExceed = 3;

/// The most work-items or groups of a dimension that one gang can take and leave work for all
/// compute units.
uint64_t roomIn(const Size3 &size, unsigned dimension, unsigned computeUnits) {
  uint64_t others = SaturatingMultiply(size[(dimension + 1) % 3], size[(dimension + 2) % 3]);
  return divideCeil(size[dimension], divideCeil(computeUnits, others));
}

uint64_t gangRoomOf(const LaunchRequest &request, unsigned dimension) {
  const uint64_t room = roomIn(request.globalSize, dimension, request.computeUnits);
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

struct Reach {
  MemoryExtent extent;
  bool isWritten, isTwin;
};

/// Memory that is only read may overlap more of its kind, as no order of loads can be wrong.
bool areDisjoint(MutableArrayRef<Reach> reaches) {
  sort(reaches, [](const Reach &a, const Reach &b) { return a.extent.begin < b.extent.begin; });
  for (auto [index, first] : enumerate(reaches)) {
    if (first.extent.bytes == MemoryExtent::kUnknown) return false;
    for (const Reach &later : drop_begin(reaches, index + 1)) {
      if (later.extent.begin >= first.extent.begin + first.extent.bytes) break;
      if ((first.isWritten || later.isWritten) && !(first.isTwin && later.isTwin)) return false;
    }
  }
  return true;
}

} // namespace

Size3 chooseLocalSize(const LaunchRequest &request, const KernelSignature &signature) {
  return signature.requiredLocalSize ? *signature.requiredLocalSize : largestDivisors(request);
}

LaunchFacts::LaunchFacts(const LaunchRequest &request, const KernelSignature &signature,
                         const KernelTraits &traits)
    : request(request), signature(signature), traits(traits) {
  describeRange();
  describeBuffers();
}

LaunchFacts::LaunchFacts(const Dispatch &dispatch, std::span<const std::byte> arguments,
                         const KernelSignature &signature, const KernelTraits &traits)
    : request{.arguments = arguments,
              .dimensions = unsigned(dispatch.geometry.dimensions),
              .globalSize = dispatch.geometry.globalSize,
              .globalOffset = dispatch.geometry.globalOffset,
              .localSize = dispatch.tuning.askedLocalSize,
              .localArgumentBytes = dispatch.geometry.localArgumentBytes,
              .computeUnits = dispatch.tuning.computeUnits,
              .isRecorded = dispatch.tuning.isRecorded},
      signature(signature), traits(traits) {
  describeRange();
  facts.smallBuffers = dispatch.tuning.smallBuffers;
  facts.disjointBuffers = dispatch.tuning.disjointBuffers;
  facts.exceedsCache = dispatch.tuning.exceedsCache;
  if (facts.disjointBuffers) facts.twinBuffers = findTwins();
}

Tuning LaunchFacts::toTuning() const {
  return {.askedLocalSize = request.localSize,
          .computeUnits = request.computeUnits,
          .smallBuffers = facts.smallBuffers,
          .disjointBuffers = facts.disjointBuffers,
          .exceedsCache = facts.exceedsCache,
          .isRecorded = request.isRecorded};
}

void LaunchFacts::describeRange() {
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
}

/// Not an image, whose pixels lie behind a further pointer.
bool LaunchFacts::isTrackedBuffer(size_t argument) const {
  return argument < KernelTraits::kTrackedArguments &&
         signature.arguments[argument].kind == ArgumentKind::GlobalPointer;
}

/// Arguments with the same address, of which one is written: the kernel works in place.
uint64_t LaunchFacts::findTwins() const {
  SmallVector<std::pair<size_t, uint64_t>, 16> addresses;
  uint64_t twins = 0;
  for (auto [index, slot] : enumerate(ArrayRef(signature.arguments).take_front(64))) {
    if (!isTrackedBuffer(index) || traits.unusedBuffers[index]) continue;
    const uint64_t address = read(slot.offset, sizeof(void *));
    for (const auto &[earlier, other] : addresses)
      if (address == other && !(traits.unwrittenBuffers[index] && traits.unwrittenBuffers[earlier]))
        twins |= uint64_t(1) << index | uint64_t(1) << earlier;
    if (address) addresses.emplace_back(index, address);
  }
  return twins;
}

void LaunchFacts::describeBuffers() {
  const uint64_t twins = findTwins();
  SmallVector<Reach, 16> reaches;
  facts.smallBuffers = true;
  bool mayBeBiased = false;
  for (auto [index, extent] : enumerate(request.extents)) {
    const bool isTracked = extent.begin && isTrackedBuffer(index);
    if (isTracked && traits.unusedBuffers[index]) continue;
    facts.smallBuffers &= extent.bytes <= kSmallBufferBytes;
    // With a bias, as for an array whose first index is not 0, it may have landed in that memory.
    if (extent.begin && signature.arguments[index].kind == ArgumentKind::GlobalPointer) {
      const uint64_t offset =
          read(signature.arguments[index].offset, sizeof(void *)) - uintptr_t(extent.begin);
      mayBeBiased |= offset != 0 && offset != extent.bytes;
    }
    if (extent.begin)
      reaches.push_back({extent, !isTracked || !traits.unwrittenBuffers[index],
                         index < 64 && (twins >> index & 1)});
  }
  facts.disjointBuffers = !mayBeBiased && areDisjoint(reaches);
  facts.twinBuffers = facts.disjointBuffers ? twins : 0;
  facts.exceedsCache = facts.disjointBuffers && exceedsCache();
}

/// A launch may touch only a part of its buffers, so its stores must fill the caches too.
bool LaunchFacts::exceedsCache() const {
  const auto cacheBytes = double(request.cacheBytes);
  if (items() * traits.outputs.bytesPerItem < cacheBytes) return false;
  double named = 0, written = 0;
  for (auto [index, extent] : enumerate(request.extents)) {
    if (isTrackedBuffer(index) && traits.unusedBuffers[index]) continue;
    named += double(extent.bytes);
    if (traits.outputs.has(index) && !(facts.twinBuffers >> index & 1))
      written += double(extent.bytes);
  }
  return written >= cacheBytes && named >= kCachesToExceed * cacheBytes;
}

Size3 LaunchFacts::groupRoom() const {
  Size3 groups{}, room{1, 1, 1};
  if (!facts.localSize || !facts.uniformGroups) return room;
  for (unsigned d = 0; d < 3; ++d)
    groups[d] = request.globalSize[d] / (*facts.localSize)[d];
  for (unsigned d = 0; d < 3; ++d)
    room[d] = std::min<uint64_t>(roomIn(groups, d, request.computeUnits), kMaxWidth);
  return room;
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
    if (steers(index) && traits.loopBounds[index])
      trips = std::max(trips, SignExtend64(read(slot.offset, slot.size), 8 * slot.size));
  return items() * (traits.fixedWork + traits.workPerTrip * double(trips));
}

uint64_t LaunchFacts::fingerprint() const {
  hash_code hash = hash_combine_range(request.globalSize);
  for (auto [index, slot] : enumerate(signature.arguments))
    if (steers(index)) hash = hash_combine(hash, read(slot.offset, slot.size));
  return hash;
}

bool LaunchFacts::satisfies(const Specialization &assumed) const {
  for (unsigned d = 0; d < 3; ++d)
    if ((assumed.globalSize[d] && assumed.globalSize[d] != request.globalSize[d]) ||
        assumed.globalSizeMultiple[d] > facts.globalSizeMultiple[d])
      return false;
  if (assumed.disjointBuffers && (facts.twinBuffers & ~assumed.twinBuffers)) return false;
  return assumed.subGroupSize == facts.subGroupSize &&
         (!assumed.localSize || assumed.localSize == facts.localSize) &&
         all_of(kSpecializationFlags, [&](auto flag) { return !(assumed.*flag) || facts.*flag; }) &&
         all_of(assumed.arguments, [&](const KnownArgument &known) {
           return read(known.offset, known.bytes) == known.value;
         });
}

bool LaunchFacts::outgrows(const Specialization &assumed) const {
  return any_of(seq(3U), [&](unsigned d) { return assumed.room(d) < facts.room(d); });
}

Specialization LaunchFacts::exactFacts() const {
  Specialization exact = facts;
  exact.effort = Effort::High;
  exact.groupRoom = groupRoom();
  for (unsigned d = 0; d < request.dimensions; ++d)
    if (traits.isHuge || !traits.steeringGlobalSize[d]) exact.globalSize[d] = 0;
  auto add = [&](uint32_t offset, uint32_t bytes, bool isFormat) {
    exact.arguments.push_back({offset, bytes, read(offset, bytes), isFormat});
  };
  for (auto [index, slot] : enumerate(signature.arguments)) {
    if (slot.kind == ArgumentKind::Sampler) add(slot.offset, 4, true);
    if (slot.kind == ArgumentKind::Image) {
      add(slot.offset + offsetof(ImageDescriptor, channelOrder), 4, true);
      add(slot.offset + offsetof(ImageDescriptor, channelType), 4, true);
    }
    if (!traits.isHuge && steers(index)) add(slot.offset, slot.size, false);
  }
  return exact;
}

} // namespace trefoil::compiler
