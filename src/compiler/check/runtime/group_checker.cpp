#include "compiler/check/runtime/group_checker.h"

#include "contract/sub_groups.h"

#include <cstring>

namespace trefoil::compiler::check {
namespace {

/// The words of a cell of shadow memory.
enum CellWord : unsigned {
  kLastWrite,
  kFirstRead,   ///< Since a barrier: it is concurrent with any write that later reads would be.
  kFirstAtomic, ///< Likewise. Global memory has this word only if the kernel has atomics.
  kOwner,       ///< In local memory: the group that the other words speak of, plus 1.
  kContent,     ///< In local memory: kNeverWritten, kWritten, or the trace of a value copied here.
  kLocalWords
};
constexpr Verdict kNeverWritten = 0, kWritten = 1;

/// Linux maps nothing this low.
constexpr std::uintptr_t kNullPageBytes = 4096;

/// A read of unwritten local memory, packed into a Verdict.
struct Trace {
  static constexpr std::uint32_t kObjects = 1 << 9;

  std::uint64_t isOdd : 1 = 0;
  std::uint64_t sitePlusOne : 22;
  std::uint64_t item : 13;
  std::uint64_t object : 9;
  std::uint64_t offset : 19;
};

std::uint64_t get(const ShadowWord &word) { return word.load(std::memory_order_acquire); }
void set(ShadowWord &word, std::uint64_t value) { word.store(value, std::memory_order_release); }

void copy(void *to, const void *from, std::uint64_t bytes) {
  // Most stores have this size, and need no call.
  bytes == 4 ? std::memmove(to, from, 4) : std::memmove(to, from, bytes);
}

} // namespace

unsigned GroupChecker::globalWords(const Launch &launch) {
  return launch.usesAtomics ? kFirstAtomic + 1 : kFirstAtomic;
}

GroupChecker::GroupChecker(const Launch &launch, ShadowMemory &globalShadow, Reports &reports)
    : launch(launch), sites(launch.table.sites().data()), globalShadow(globalShadow),
      reports(reports), order(launch.table.siteCount, volumeOf(launch.geometry.localSize),
                              volumeOf(launch.geometry.groupCount),
                              subGroupSizeFor(launch.signature, launch.geometry.localSize)),
      items(volumeOf(launch.geometry.localSize)), localShadow(kLocalWords) {}

WorkItem &GroupChecker::enter(std::uint64_t number, std::uint32_t item, std::uintptr_t begin,
                              std::uintptr_t end) {
  if (item == 0) {
    group = number;
    groupSize = volumeOf(launch.groupAt(number).second);
    localBegin = begin;
    localBytes = end - begin;
    hasAcquired = false;
    order.startGroup(number);
  }
  return items[item] = {.checker = this, .index = item};
}

/// A generic pointer of unknown origin may lead to private memory, which follows local memory.
bool GroupChecker::isShared(const Attempt &attempt) const {
  return launch.objects[attempt.object].isWatched &&
         (isLocal(attempt) || attempt.address - localBegin >= launch.geometry.scratchBytes);
}

std::uint32_t GroupChecker::actingItem(const Attempt &attempt) const {
  return sites[attempt.site].isByGroup && groupSize > 1 ? order.wholeGroup() : attempt.item.index;
}

/// Calls `visit` with each cell, and whether it is one of local memory.
[[gnu::always_inline]] void GroupChecker::forEachCell(const Attempt &attempt, auto &&visit) {
  const bool isInLocal = isLocal(attempt);
  // With a write unrecorded, its reads would look like faults.
  if (isInLocal && localShadow.isIncomplete()) return;
  ShadowMemory &shadow = isInLocal ? localShadow : globalShadow;
  shadow.forEachCell(attempt.address - (isInLocal ? localBegin : 0), attempt.bytes,
                     [&](ShadowWord *cell) {
                       if (isInLocal && get(cell[kOwner]) != group + 1)
                         for (unsigned word = 0; word < kLocalWords; ++word)
                           set(cell[word], word == kOwner ? group + 1 : 0);
                       visit(cell, isInLocal);
                     });
}

bool GroupChecker::isInBounds(const Attempt &attempt) {
  const Bounds &bounds = launch.objects[attempt.object];
  bool fits = bounds.holds(attempt.offset, attempt.bytes);
  if (attempt.object == kUnknownObject && attempt.base() - localBegin < localBytes)
    fits = Bounds{.bytes = localBytes}.holds(attempt.address - localBegin, attempt.bytes);
  bool isNull = bounds.bytes == MemoryExtent::kUnknown && attempt.address < kNullPageBytes;
  if (fits && !isNull) return true;
  report(faultOf(fits ? FaultKind::NullPointer : FaultKind::OutOfBounds, attempt));
  return false;
}

void GroupChecker::remember(ShadowWord &word, std::uint32_t item, std::uint32_t site) const {
  if (order.isSettled(get(word), item)) set(word, order.record(item, site));
}

void GroupChecker::acquire(const Attempt &attempt) {
  if (!sites[attempt.site].mayAcquire) return;
  attempt.item.hasAcquired = true;
  hasAcquired |= !isLocal(attempt);
}

[[gnu::flatten]] Verdict GroupChecker::readWatched(const Attempt &attempt) {
  if (!isInBounds(attempt)) return kRefused;
  if (!isShared(attempt)) return kAllowed;
  const Site &site = sites[attempt.site];
  const std::uint32_t item = actingItem(attempt);
  const bool fearsAtomics = launch.usesAtomics && site.action == Action::Read;
  Record conflict = 0;
  Verdict spoiled = kWritten;
  bool isPartlyWritten = false;
  forEachCell(attempt, [&](ShadowWord *cell, bool isInLocal) {
    if (Record write = get(cell[kLastWrite]); order.isConcurrent(write, item)) conflict = write;
    if (fearsAtomics)
      if (Record atomic = get(cell[kFirstAtomic]); order.isConcurrent(atomic, item))
        conflict = atomic;
    remember(cell[kFirstRead], item, attempt.site);
    if (!isInLocal) return;
    if (Verdict content = get(cell[kContent]); content == kWritten)
      isPartlyWritten = true;
    else
      spoiled = content;
  });
  if (conflict) reportRace(attempt, conflict);
  acquire(attempt);
  if (spoiled == kWritten || (site.mayHaveGaps && isPartlyWritten)) return kAllowed;
  return spoiled == kNeverWritten ? traceOf(attempt) : spoiled;
}

/// Gives whether the memory is local and holds no value to update.
bool GroupChecker::findWriteRaces(const Attempt &attempt, const void *value) {
  const bool isPlain = sites[attempt.site].action == Action::Write;
  const std::uint32_t item = actingItem(attempt);
  Record write = 0, other = 0;
  bool isUnwritten = false;
  forEachCell(attempt, [&](ShadowWord *cell, bool isInLocal) {
    if (Record last = get(cell[kLastWrite]); order.isConcurrent(last, item)) write = last;
    if (Record read = get(cell[kFirstRead]); order.isConcurrent(read, item)) {
      // It is usual to fetch the first guess for a compare-and-exchange with a plain read.
      bool conflicts = isPlain || (sites[order.siteOf(read)].action == Action::Read &&
                                   sites[attempt.site].action != Action::CompareExchange);
      if (conflicts) other = read;
    }
    if (isPlain && launch.usesAtomics)
      if (Record atomic = get(cell[kFirstAtomic]); order.isConcurrent(atomic, item)) other = atomic;
    isUnwritten |= isInLocal && get(cell[kContent]) != kWritten;
  });
  // A write is in memory before it is in the shadow, so this compares with the value of `write`.
  bool repeatsValue =
      write && value &&
      std::memcmp(reinterpret_cast<const void *>(attempt.address), value, attempt.bytes) == 0;
  if ((write || other) && !repeatsValue) reportRace(attempt, write ? write : other);
  return isUnwritten;
}

void GroupChecker::recordWrite(const Attempt &attempt, Verdict trace) {
  const Action action = sites[attempt.site].action;
  const std::uint32_t item = actingItem(attempt);
  forEachCell(attempt, [&](ShadowWord *cell, bool isInLocal) {
    if (action == Action::Write)
      set(cell[kLastWrite], order.record(item, attempt.site));
    else
      remember(cell[action == Action::CompareExchange ? kFirstRead : kFirstAtomic], item,
               attempt.site);
    if (isInLocal) set(cell[kContent], trace ? trace : kWritten);
  });
}

[[gnu::flatten]] Verdict GroupChecker::write(const Attempt &attempt, const void *value,
                                             Verdict trace) {
  if (trace && !isLocal(attempt)) useUnwritten(trace);
  if (!isInBounds(attempt)) return kRefused;
  if (launch.objects[attempt.object].isReadOnly) {
    report(faultOf(FaultKind::ReadOnly, attempt));
    return kRefused;
  }
  const bool isRecorded = isShared(attempt);
  const Action action = sites[attempt.site].action;
  bool isUnwritten = isRecorded && findWriteRaces(attempt, value);
  if (isUnwritten && (action == Action::AtomicUpdate || action == Action::CompareExchange))
    report(faultOf(FaultKind::Unwritten, attempt));
  if (value) copy(reinterpret_cast<void *>(attempt.address), value, attempt.bytes);
  if (isRecorded) recordWrite(attempt, trace);
  acquire(attempt);
  return kAllowed;
}

Verdict GroupChecker::traceOf(const Attempt &attempt) const {
  bool isNamed = attempt.object != kUnknownObject && attempt.object < Trace::kObjects;
  return std::bit_cast<Verdict>(
      Trace{.sitePlusOne = attempt.site + 1,
            .item = attempt.item.index,
            .object = isNamed ? attempt.object : kUnknownObject,
            .offset = isNamed ? attempt.offset : attempt.address - localBegin});
}

void GroupChecker::useUnwritten(Verdict trace) {
  const auto read = std::bit_cast<Trace>(trace);
  const std::uint32_t site = read.sitePlusOne - 1;
  report({.kind = FaultKind::Unwritten,
          .site = site,
          .actor = {group, sites[site].isByGroup ? kWholeGroup : std::uint32_t(read.item)},
          .object = std::uint32_t(read.object),
          .offset = read.offset,
          .count = sites[site].bytes});
}

void GroupChecker::divideByZero(const WorkItem &item, std::uint32_t site) {
  report({.kind = FaultKind::DivisionByZero, .site = site, .actor = {group, item.index}});
}

void GroupChecker::passBarrier(const WorkItem &first) {
  Fault fault{
      .kind = FaultKind::MissedBarrier, .site = first.waitsAt, .actor = {group, first.index}};
  for (std::uint32_t index = groupSize; index-- > 0;) {
    WorkItem &item = items[index];
    if (item.waitsAt == fault.site) {
      item.waitsAt = kNoSite;
      item.hasAcquired = false;
      ++fault.count;
    } else {
      fault.other = {group, index};
      fault.otherSite = item.waitsAt;
    }
  }
  if (fault.count != groupSize) report(fault);
  order.passBarrier();
}

void GroupChecker::passSubGroupBarrier(const WorkItem &item) {
  // The lanes call one after the other, with no access in between.
  if (item.index % subGroupSizeFor(launch.signature, launch.geometry.localSize) == 0)
    order.passSubGroupBarrier(item.index);
}

Fault GroupChecker::faultOf(FaultKind kind, const Attempt &attempt) const {
  std::uint64_t offset = launch.objects[attempt.object].start + attempt.offset;
  if (attempt.object == kUnknownObject)
    offset =
        attempt.address - (isLocal(attempt) || kind == FaultKind::OutOfBounds ? localBegin : 0);
  return {.kind = kind,
          .site = attempt.site,
          .actor = {group, sites[attempt.site].isByGroup ? kWholeGroup : attempt.item.index},
          .object = attempt.object,
          .offset = offset,
          .count = attempt.bytes};
}

[[gnu::noinline]] void GroupChecker::reportRace(const Attempt &attempt, Record earlier) {
  const std::uint32_t otherSite = order.siteOf(earlier);
  // Atomics may have handed the memory over, as with a lock or in a last-block reduction.
  if (sites[otherSite].mayRelease &&
      (order.isOfOtherGroup(earlier) ? hasAcquired : attempt.item.hasAcquired))
    return;
  Fault fault = faultOf(isLocal(attempt) ? FaultKind::LocalRace : FaultKind::GlobalRace, attempt);
  fault.otherSite = otherSite;
  fault.other = order.actorOf(earlier);
  if (sites[otherSite].isByGroup) fault.other.item = kWholeGroup;
  report(fault);
}

[[gnu::noinline]] void GroupChecker::report(const Fault &fault) {
  auto [entry, isNew] =
      tallies.try_emplace({fault.kind, fault.site, fault.otherSite, fault.object}, Tally{fault});
  ++entry->second.times;
  if (isNew) reports.report(fault);
}

void GroupChecker::countRepeats() const {
  for (const auto &[key, tally] : tallies)
    reports.count(tally.first, tally.times);
}

} // namespace trefoil::compiler::check
