#include "compiler/host/check/race_finder.h"

#include "contract/sub_groups.h"

#include <cstring>

namespace trefoil::compiler::check {
namespace {

/// The words of a cell of shadow memory. A last one holds, for local memory, the group that the
/// others speak of, plus 1. For a pixel it holds the colour of the last write.
enum CellWord : unsigned {
  kLastWrite,
  kReads,                ///< A pair: see remember().
  kAtomics = kReads + 2, ///< Another pair, if the kernel has atomics.
  kAtomicsEnd = kAtomics + 2
};

unsigned recordWords(const Launch &launch) { return launch.usesAtomics ? kAtomicsEnd : kAtomics; }

void copy(void *to, const void *from, std::uint64_t bytes) {
  // Most stores have this size, and need no call.
  bytes == 4 ? std::memmove(to, from, 4) : std::memmove(to, from, bytes);
}

} // namespace

unsigned RaceFinder::globalWords(const Launch &launch) {
  return recordWords(launch) + (launch.writesImages ? 1 : 0);
}

RaceFinder::RaceFinder(const Launch &launch, ShadowMemory &globalShadow)
    : launch(launch), sites(launch.table.sites().data()), globalShadow(globalShadow),
      lastWord(recordWords(launch)), localShadow(lastWord + 1),
      order(launch.table.siteCount, volumeOf(launch.geometry.localSize),
            volumeOf(launch.geometry.groupCount),
            subGroupSizeFor(launch.signature, launch.geometry.localSize)),
      acquired(volumeOf(launch.geometry.localSize)) {}

void RaceFinder::startGroup(std::uint64_t number, std::uint32_t size, std::uintptr_t begin) {
  group = number;
  groupSize = size;
  localBegin = begin;
  hasAcquired = false;
  std::ranges::fill(acquired, 0);
  if (!repeats.empty()) repeats = {};
  order.startGroup(number);
}

void RaceFinder::passBarrier(std::uint32_t site, Fences fences) {
  for (Fences &spaces : acquired)
    spaces &= ~fences;
  order.passBarrier(site, fences);
}

std::uint32_t RaceFinder::actingItem(const Touch &touch) const {
  return sites[touch.site].isByGroup && groupSize > 1 ? order.wholeGroup() : touch.item;
}

std::optional<ShadowMemory::Lock> RaceFinder::lock(const Touch &touch) {
  if (touch.space == kLocalSpace) return std::nullopt;
  return std::optional<ShadowMemory::Lock>(std::in_place, globalShadow, touch.address, touch.bytes);
}

[[gnu::always_inline]] void RaceFinder::forEachCell(const Touch &touch, auto &&visit) {
  const bool isLocal = touch.space == kLocalSpace;
  ShadowMemory &shadow = isLocal ? localShadow : globalShadow;
  shadow.forEachCell(touch.address - (isLocal ? localBegin : 0), touch.bytes,
                     [&](ShadowWord *cell) {
                       if (isLocal && std::exchange(cell[lastWord], group + 1) != group + 1)
                         std::fill_n(cell, lastWord, 0);
                       visit(cell);
                     });
}

/// A pair holds the first access since a barrier, and the one whose work-item is farthest from the
/// first's. Whoever races with any access since that barrier then races with one of these two.
void RaceFinder::remember(ShadowWord *pair, const Touch &touch) const {
  const std::uint32_t item = actingItem(touch);
  const Record now = order.record(item, touch.site);
  if (order.isSettled(pair[0], item, touch.space)) {
    pair[0] = now;
    return;
  }
  const unsigned known =
      order.isSettled(pair[1], item, touch.space) ? 0 : order.distance(pair[0], pair[1]);
  if (order.distance(pair[0], now) > known) pair[1] = now;
}

bool RaceFinder::racesWith(Record earlier, const Touch &touch) const {
  const std::uint32_t item = actingItem(touch);
  if (!order.isConcurrent(earlier, item, touch.space)) return false;
  // Atomics may have handed the memory over, as with a lock or in a last-block reduction.
  if (!sites[order.siteOf(earlier)].mayRelease) return true;
  if (order.isOfOtherGroup(earlier)) return !hasAcquired;
  if (acquired[touch.item] & 1U << touch.space) return false;
  return !hasAcquired || order.barrierSince(earlier, item) == kNoSite;
}

/// Whether the reader would get the same value without `write`.
bool RaceFinder::hasRepeated(Record write, const Touch &touch) const {
  const auto repeat = repeats.find(write);
  return repeat != repeats.end() &&
         !order.isConcurrent(repeat->second, actingItem(touch), touch.space);
}

std::optional<Rival> RaceFinder::finish(const Touch &touch, Record conflict) {
  if (sites[touch.site].mayAcquire) {
    acquired[touch.item] = kAllFences;
    hasAcquired |= touch.space != kLocalSpace;
  }
  if (!conflict) return std::nullopt;
  return Rival{order.siteOf(conflict), order.actorOf(conflict),
               order.barrierSince(conflict, actingItem(touch))};
}

[[gnu::flatten]] std::optional<Rival> RaceFinder::read(const Touch &touch) {
  const bool fearsAtomics = launch.usesAtomics && sites[touch.site].action == Action::Read;
  Record conflict = 0;
  const auto held = lock(touch);
  forEachCell(touch, [&](ShadowWord *cell) {
    if (racesWith(cell[kLastWrite], touch) && !hasRepeated(cell[kLastWrite], touch))
      conflict = cell[kLastWrite];
    for (unsigned word = kAtomics; fearsAtomics && word < kAtomicsEnd; ++word)
      if (racesWith(cell[word], touch)) conflict = cell[word];
    remember(cell + kReads, touch);
  });
  return finish(touch, conflict);
}

/// Gives the access that the write races with in this cell, if any.
Record RaceFinder::recordWrite(const Touch &touch, ShadowWord *cell, auto &&keepsValue) {
  const Action action = sites[touch.site].action;
  const std::uint32_t item = actingItem(touch);
  const Record last = cell[kLastWrite], now = order.record(item, touch.site);

  // Repeating another's write is like reading it: only a write of another value can tell.
  if (order.isConcurrent(last, item, touch.space) && keepsValue()) {
    remember(cell + kReads, touch);
    Record &own = repeats[last];
    if (!own || !order.isSettled(own, item, touch.space)) own = now;
    return 0;
  }

  auto conflictsWith = [&](Action earlier) {
    if (earlier == Action::Write) return !keepsValue();
    // It is usual to fetch the first guess for a compare-and-exchange with a plain read.
    return action == Action::Write ||
           (earlier == Action::Read && action != Action::CompareExchange);
  };
  Record conflict = 0;
  for (Record read : {cell[kReads], cell[kReads + 1]})
    if (racesWith(read, touch) && conflictsWith(sites[order.siteOf(read)].action)) conflict = read;
  if (action == Action::Write && launch.usesAtomics)
    for (Record atomic : {cell[kAtomics], cell[kAtomics + 1]})
      if (racesWith(atomic, touch)) conflict = atomic;
  if (racesWith(last, touch)) conflict = last;

  if (action == Action::Write)
    cell[kLastWrite] = now;
  else
    remember(cell + (action == Action::CompareExchange ? kReads : kAtomics), touch);
  return conflict;
}

[[gnu::flatten]] std::optional<Rival> RaceFinder::write(const Touch &touch, const void *value) {
  auto *memory = reinterpret_cast<void *>(touch.address);
  std::optional<bool> isSame;
  auto keepsValue = [&] {
    if (!isSame) isSame = value && std::memcmp(memory, value, touch.bytes) == 0;
    return *isSame;
  };
  Record conflict = 0;
  const auto held = lock(touch);
  forEachCell(touch, [&](ShadowWord *cell) {
    if (Record earlier = recordWrite(touch, cell, keepsValue)) conflict = earlier;
  });
  // Under the lock, memory holds the value of the write that the shadow names.
  if (value) copy(memory, value, touch.bytes);
  return finish(touch, conflict);
}

std::optional<Rival> RaceFinder::writePixel(const Touch &touch, std::uint64_t colour) {
  Record conflict = 0;
  const auto held = lock(touch);
  forEachCell(touch, [&](ShadowWord *cell) {
    const bool isSame = std::exchange(cell[lastWord], colour) == colour;
    if (Record earlier = recordWrite(touch, cell, [&] { return isSame; })) conflict = earlier;
  });
  return finish(touch, conflict);
}

} // namespace trefoil::compiler::check
