// Judges what the work-items of one group do.
#pragma once

#include "compiler/check/runtime/reports.h"
#include "compiler/check/runtime/shadow_memory.h"

namespace trefoil::compiler::check {

class GroupChecker;

struct WorkItem {
  GroupChecker *checker = nullptr;
  std::uint32_t index = 0;
  std::uint32_t waitsAt = kNoSite;
  bool hasAcquired = false; ///< Since the last barrier.
};

/// An access as it happens.
struct Attempt {
  WorkItem &item;
  std::uint32_t site;
  std::uint32_t object;
  std::uint64_t offset;
  std::uintptr_t address;
  std::uint64_t bytes;

  /// The pointer that the offset was added to.
  std::uintptr_t base() const { return address - offset; }
};

/// A thread runs one group at a time, from start to end, and has one of these for a launch.
class GroupChecker {
public:
  /// The size of a cell of global memory's shadow.
  static unsigned globalWords(const Launch &launch);

  GroupChecker(const Launch &launch, ShadowMemory &globalShadow, Reports &reports);

  /// Item 0 starts a group. Its local memory is [localBegin, localEnd).
  WorkItem &enter(std::uint64_t group, std::uint32_t item, std::uintptr_t localBegin,
                  std::uintptr_t localEnd);

  /// Finds the object of a pointer whose origin the compiler could not see.
  Attempt resolve(Attempt attempt) const {
    if (attempt.object != kUnknownObject) return attempt;
    attempt.object = launch.argumentAt(attempt.base(), attempt.address, attempt.bytes);
    if (attempt.object != kUnknownObject)
      attempt.offset = attempt.address - launch.objects[attempt.object].pointer;
    return attempt;
  }

  Verdict read(const Attempt &attempt) {
    const Bounds &bounds = launch.objects[attempt.object];
    return !bounds.isWatched && bounds.holds(attempt.offset, attempt.bytes) ? kAllowed
                                                                            : readWatched(attempt);
  }
  /// Carries the write out too, if it is given the `value`. `trace` is that of the value.
  Verdict write(const Attempt &attempt, const void *value, Verdict trace);

  void useUnwritten(Verdict trace);
  void divideByZero(const WorkItem &item, std::uint32_t site);
  /// Lets all work-items go on that wait where `first` does.
  void passBarrier(const WorkItem &first);
  void passSubGroupBarrier(const WorkItem &item);

  /// Hands the numbers of repeats to the reports, when the launch has ended.
  void countRepeats() const;
  bool isIncomplete() const { return localShadow.isIncomplete(); }

private:
  struct Tally {
    Fault first;
    std::uint64_t times = 0;
  };
  using FaultKey = std::tuple<FaultKind, std::uint32_t, std::uint32_t, std::uint32_t>;

  bool isLocal(const Attempt &attempt) const { return attempt.address - localBegin < localBytes; }
  bool isShared(const Attempt &attempt) const;
  std::uint32_t actingItem(const Attempt &attempt) const;
  void forEachCell(const Attempt &attempt, auto &&visit);

  Verdict readWatched(const Attempt &attempt);
  bool isInBounds(const Attempt &attempt);
  bool findWriteRaces(const Attempt &attempt, const void *value);
  void recordWrite(const Attempt &attempt, Verdict trace);
  void remember(ShadowWord &word, std::uint32_t item, std::uint32_t site) const;
  void acquire(const Attempt &attempt);
  Verdict traceOf(const Attempt &attempt) const;

  Fault faultOf(FaultKind kind, const Attempt &attempt) const;
  void reportRace(const Attempt &attempt, Record earlier);
  void report(const Fault &fault);

  const Launch &launch;
  const Site *sites;
  ShadowMemory &globalShadow;
  Reports &reports;
  AccessOrder order;
  std::vector<WorkItem> items;
  std::map<FaultKey, Tally> tallies;

  std::uint64_t group = 0;
  std::uint32_t groupSize = 0;
  std::uintptr_t localBegin = 0, localBytes = 0;
  bool hasAcquired = false; ///< Some work-item has, through global memory.
  ShadowMemory localShadow;
};

} // namespace trefoil::compiler::check
