#include "compiler/host/check/group_checker.h"

#include "contract/sub_groups.h"

namespace trefoil::compiler::check {
namespace {

/// Linux maps nothing this low.
constexpr std::uintptr_t kNullPageBytes = 4096;

} // namespace

GroupChecker::GroupChecker(const Launch &launch, ShadowMemory &globalShadow, Reports &reports)
    : launch(launch), sites(launch.table.sites().data()), reports(reports),
      races(launch, globalShadow), items(volumeOf(launch.geometry.localSize)) {}

WorkItem &GroupChecker::enter(std::uint64_t number, std::uint32_t index, std::uintptr_t begin,
                              std::uintptr_t end) {
  if (index == 0) {
    group = number;
    groupSize = volumeOf(launch.groupAt(number).second);
    localBegin = begin;
    localBytes = end - begin;
    races.startGroup(number, groupSize, begin);
    spoiled.startGroup(localBytes);
  }
  WorkItem &item = items[index];
  item.checker = this;
  item.index = index;
  item.waitsAt = kNoSite;
  item.variables.clear();
  return item;
}

Attempt GroupChecker::findObject(Attempt attempt) const {
  auto belongsTo = [&](std::uint32_t object, std::uintptr_t start) {
    attempt.object = object;
    attempt.offset = attempt.address - start;
    return attempt;
  };
  const WorkItem::Variable *overrun = nullptr;
  for (const WorkItem::Variable &variable : attempt.item.variables) {
    const Bounds &bounds = launch.objects[variable.object];
    if (bounds.holds(attempt.address - variable.address, attempt.bytes))
      return belongsTo(variable.object, variable.address);
    if (bounds.holds(attempt.base() - variable.address, 1)) overrun = &variable;
  }
  if (overrun) return belongsTo(overrun->object, overrun->address);
  if (attempt.object == kUnknownPrivateObject) return attempt;
  const std::uint32_t argument = launch.argumentAt(attempt.base(), attempt.address, attempt.bytes);
  return argument == kUnknownObject ? attempt
                                    : belongsTo(argument, launch.objects[argument].pointer);
}

bool GroupChecker::isShared(const Attempt &attempt) const {
  return launch.objects[attempt.object].isWatched &&
         (isLocal(attempt) || !isInScratch(attempt.address));
}

Touch GroupChecker::touchOf(const Attempt &attempt) const {
  return {attempt.item.index, attempt.site, isLocal(attempt) ? kLocalSpace : kGlobalSpace,
          attempt.address, attempt.bytes};
}

/// For an access whose object has no known size.
[[gnu::noinline]] std::optional<FaultKind> GroupChecker::checkUnbounded(const Attempt &attempt) {
  if (attempt.bytes == 0 || isLocal(attempt)) return std::nullopt;
  // No private variable holds it, or resolve() would have found that.
  if (attempt.object <= kUnknownPrivateObject &&
      (attempt.base() - localBegin < localBytes || isInScratch(attempt.address)))
    return FaultKind::OutOfBounds;
  if (attempt.address < kNullPageBytes) return FaultKind::NullPointer;
  if (!mapped.allows(attempt.address, attempt.bytes, changesMemory(sites[attempt.site].action)))
    return FaultKind::InvalidPointer;
  return std::nullopt;
}

bool GroupChecker::isInBounds(const Attempt &attempt) {
  const Bounds &bounds = launch.objects[attempt.object];
  std::optional<FaultKind> kind;
  if (bounds.bytes == MemoryExtent::kUnknown)
    kind = checkUnbounded(attempt);
  else if (!bounds.holds(attempt.offset, attempt.bytes))
    kind = FaultKind::OutOfBounds;
  if (kind) report(faultOf(*kind, attempt));
  return !kind;
}

void GroupChecker::checkAlignment(const Attempt &attempt) {
  if (!isAligned(attempt)) report(faultOf(FaultKind::Misaligned, attempt));
}

[[gnu::flatten]] Verdict GroupChecker::readWatched(const Attempt &attempt) {
  if (!isInBounds(attempt)) return kRefused;
  checkAlignment(attempt);
  if (!isShared(attempt)) return kAllowed;
  if (std::optional<Rival> rival = races.read(touchOf(attempt))) reportRace(attempt, *rival);
  return isLocal(attempt) && !spoiled.isLocalClean(attempt.address - localBegin, attempt.bytes)
             ? kSpoiled
             : kAllowed;
}

[[gnu::flatten]] Verdict GroupChecker::write(const Attempt &attempt, const void *value) {
  if (!isInBounds(attempt)) return kRefused;
  if (launch.objects[attempt.object].isReadOnly) {
    report(faultOf(FaultKind::ReadOnly, attempt));
    return kRefused;
  }
  checkAlignment(attempt);
  if (!isShared(attempt)) return kAllowed;
  if (std::optional<Rival> rival = races.write(touchOf(attempt), value))
    reportRace(attempt, *rival);
  if (isLocal(attempt)) {
    const Action action = sites[attempt.site].action;
    if ((action == Action::AtomicUpdate || action == Action::CompareExchange) &&
        !spoiled.isLocalClean(attempt.address - localBegin, attempt.bytes))
      report(faultOf(FaultKind::Unwritten, attempt));
    spoiled.cleanLocal(attempt.address - localBegin, attempt.bytes);
  }
  return value ? kDone : kAllowed;
}

void GroupChecker::accessImage(WorkItem &item, std::uint32_t site, std::uint32_t object,
                               const ImageRequest &request, bool isUsed, const Colour *colour) {
  if (launch.table.objects()[object].kind != ObjectKind::Image) return;
  const ImageAccess access(launch.imageOf(object), sites[site], request);
  auto fault = [&](FaultKind kind) {
    return Fault{.kind = kind,
                 .site = site,
                 .actor = {group, item.index},
                 .object = object,
                 .image = request};
  };
  if (isUsed && !access.suitsChannelType()) report(fault(FaultKind::WrongChannelType));
  if (access.samplerFault()) return report(fault(FaultKind::InvalidSampler));
  if (access.isOutOfBounds()) return report(fault(FaultKind::OutOfBounds));
  if (!launch.objects[object].isWatched) return;
  for (std::uintptr_t pixel : access.pixels()) {
    const Touch touch{item.index, site, kImageSpace, pixel, access.pixelBytes()};
    if (std::optional<Rival> rival =
            colour ? races.writePixel(touch, access.digestOf(*colour)) : races.read(touch))
      reportRace(fault(FaultKind::ImageRace), *rival);
  }
}

void GroupChecker::divideByZero(const WorkItem &item, std::uint32_t site) {
  report({.kind = FaultKind::DivisionByZero, .site = site, .actor = {group, item.index}});
}

void GroupChecker::passBarrier(const WorkItem &first, Fences fences) {
  Fault fault{
      .kind = FaultKind::MissedBarrier, .site = first.waitsAt, .actor = {group, first.index}};
  for (std::uint32_t index = groupSize; index-- > 0;) {
    WorkItem &item = items[index];
    if (item.waitsAt == fault.site) {
      item.waitsAt = kNoSite;
      ++fault.count;
    } else {
      fault.other = {group, index};
      fault.otherSite = item.waitsAt;
    }
  }
  if (fault.count != groupSize) report(fault);
  races.passBarrier(fault.site, fences);
}

void GroupChecker::passSubGroupBarrier(const WorkItem &item, std::uint32_t site, Fences fences) {
  // The lanes call one after the other, with no access in between.
  if (item.index % subGroupSizeFor(launch.signature, launch.geometry.localSize) == 0)
    races.passSubGroupBarrier(item.index, site, fences);
}

[[gnu::noinline]] Fault GroupChecker::faultOf(FaultKind kind, const Attempt &attempt) const {
  return {.kind = kind,
          .site = attempt.site,
          .actor = {group, sites[attempt.site].isByGroup ? kWholeGroup : attempt.item.index},
          .object = attempt.object,
          .offset = attempt.object < kFirstArgument
                        ? attempt.address - localBegin
                        : launch.objects[attempt.object].start + attempt.offset,
          .address = attempt.address,
          .isLocal = isLocal(attempt) || attempt.base() - localBegin < localBytes,
          .count = attempt.bytes};
}

[[gnu::noinline]] void GroupChecker::reportRace(const Attempt &attempt, const Rival &rival) {
  reportRace(faultOf(isLocal(attempt) ? FaultKind::LocalRace : FaultKind::GlobalRace, attempt),
             rival);
}

void GroupChecker::reportRace(Fault fault, const Rival &rival) {
  fault.otherSite = rival.site;
  fault.other = rival.actor;
  fault.barrierSite = rival.barrierSite;
  if (sites[rival.site].isByGroup) fault.other.item = kWholeGroup;
  report(fault);
}

[[gnu::noinline]] void GroupChecker::report(const Fault &fault) {
  auto [entry, isNew] = tallies.try_emplace(
      {fault.kind, fault.site, fault.otherSite, fault.object, fault.barrierSite == kNoSite},
      Tally{fault});
  ++entry->second.times;
  if (isNew) reports.report(fault);
}

void GroupChecker::countRepeats() const {
  for (const auto &[key, tally] : tallies)
    reports.count(tally.first, tally.times);
}

} // namespace trefoil::compiler::check
