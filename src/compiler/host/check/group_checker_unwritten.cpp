// The part of GroupChecker that follows unwritten local memory through loads, stores and copies.
#include "compiler/host/check/group_checker.h"

#include <llvm/ADT/STLExtras.h>

namespace trefoil::compiler::check {
namespace {

/// A read of unwritten local memory, packed into a Trace.
struct TracedRead {
  static constexpr std::uint32_t kObjects = 1 << 10;

  std::uint64_t sitePlusOne : 22;
  std::uint64_t item : 13;
  std::uint64_t object : 10;
  std::uint64_t offset : 19;
};

/// The trace that stands for a run of bytes. With gaps, one that is clean speaks for them all.
Trace traceOf(llvm::ArrayRef<SpoiledByte> bytes, bool mayHaveGaps = false) {
  Trace trace = 0;
  for (const SpoiledByte &byte : bytes) {
    if (!byte.bits && mayHaveGaps) return 0;
    if (byte.bits && !trace) trace = byte.trace;
  }
  return trace;
}

} // namespace

/// Nothing if the access is refused, or its memory keeps no traces.
std::optional<SpoiledBytes::Place> GroupChecker::placeOf(const Attempt &attempt) const {
  if (!launch.objects[attempt.object].holds(attempt.offset, attempt.bytes)) return std::nullopt;
  if (isLocal(attempt)) return attempt.address - localBegin;
  if (attempt.address != 0 || launch.table.objects()[attempt.object].kind != ObjectKind::Private)
    return std::nullopt;
  return SpoiledBytes::privatePlace(attempt.item.index, attempt.object, attempt.offset);
}

/// Bytes that were never written get the trace of this read. Gives none for other memory.
llvm::SmallVector<SpoiledByte, 16> GroupChecker::spoilageOf(const Attempt &read) const {
  const std::optional<SpoiledBytes::Place> place = placeOf(read);
  if (!place) return {};
  const bool isNamed = read.object >= kFirstArgument && read.object < TracedRead::kObjects;
  const auto own =
      std::bit_cast<Trace>(TracedRead{.sitePlusOne = read.site + 1,
                                      .item = read.item.index,
                                      .object = isNamed ? read.object : kUnknownObject,
                                      .offset = isNamed ? read.offset : read.address - localBegin});
  llvm::SmallVector<SpoiledByte, 16> bytes(read.bytes);
  for (auto [index, byte] : llvm::enumerate(bytes)) {
    byte = spoiled.get(*place + index);
    if (byte.bits && !byte.trace) byte.trace = own;
  }
  return bytes;
}

/// Writing them to memory that keeps no traces uses the bytes. No bytes stand for clean ones.
void GroupChecker::spoil(const Attempt &write, llvm::ArrayRef<SpoiledByte> bytes,
                         bool mayHaveGaps) {
  if (const std::optional<SpoiledBytes::Place> place = placeOf(write)) {
    for (std::uint64_t index = 0; index < write.bytes; ++index)
      spoiled.set(*place + index, bytes.empty() ? SpoiledByte{} : bytes[index]);
  } else if (const Trace trace = traceOf(bytes, mayHaveGaps)) {
    useUnwritten(trace);
  }
}

void GroupChecker::loadSpoiled(const Attempt &load, SpoiledValue &value) const {
  const Site &site = sites[load.site];
  const llvm::SmallVector<SpoiledByte, 16> bytes = spoilageOf(load);
  value = {};
  if (site.componentBytes == 0) {
    value.traces[0] = traceOf(bytes, site.mayHaveGaps);
    return;
  }
  for (auto [index, byte] : llvm::enumerate(bytes)) {
    value.bits[index] = byte.bits;
    Trace &trace = value.traces[index / site.componentBytes];
    if (byte.bits && !trace) trace = byte.trace;
  }
}

void GroupChecker::storeSpoiled(const Attempt &store, const SpoiledValue &value) {
  const unsigned componentBytes = sites[store.site].componentBytes;
  llvm::SmallVector<SpoiledByte, 16> bytes(store.bytes);
  for (auto [index, byte] : llvm::enumerate(bytes))
    if (const Trace trace = value.traces[componentBytes ? index / componentBytes : 0])
      byte = {componentBytes ? value.bits[index] : std::uint8_t(0xff), trace};
  spoil(store, bytes, false);
}

void GroupChecker::copySpoiled(const Attempt &from, const Attempt &to) {
  spoil(to, spoilageOf(from), sites[from.site].mayHaveGaps);
}

void GroupChecker::useUnwritten(Trace trace) {
  const auto read = std::bit_cast<TracedRead>(trace);
  const std::uint32_t site = read.sitePlusOne - 1;
  // A shuffle from a lane that is not active gives any value, and any trace.
  if (site >= launch.table.siteCount || read.object >= launch.table.objectCount) return;
  report({.kind = FaultKind::Unwritten,
          .site = site,
          .actor = {group, sites[site].isByGroup ? kWholeGroup : std::uint32_t(read.item)},
          .object = std::uint32_t(read.object),
          .offset = read.offset,
          .isLocal = true,
          .count = sites[site].bytes});
}

} // namespace trefoil::compiler::check
