// Judges what the work-items of one group do.
#pragma once

#include "compiler/host/check/mapped_memory.h"
#include "compiler/host/check/race_finder.h"
#include "compiler/host/check/reports.h"
#include "compiler/host/check/spoiled_bytes.h"

namespace trefoil::compiler::check {

class GroupChecker;

struct WorkItem {
  struct Variable {
    std::uint32_t object;
    std::uintptr_t address;
  };

  GroupChecker *checker = nullptr;
  std::uint32_t index = 0;
  std::uint32_t waitsAt = kNoSite;
  std::vector<Variable> variables; ///< The private ones that pointers of unknown origin may reach.
};

/// An access as it happens.
struct Attempt {
  WorkItem &item;
  std::uint32_t site;
  std::uint32_t object;
  std::uint64_t offset;
  std::uintptr_t address; ///< 0 in a variable whose bounds the kernel tests by itself.
  std::uint64_t bytes;

  /// The pointer that the offset was added to.
  std::uintptr_t base() const { return address - offset; }
};

/// A thread runs one group at a time, from start to end, and has one of these for a launch.
class GroupChecker {
public:
  GroupChecker(const Launch &launch, ShadowMemory &globalShadow, Reports &reports);

  /// Item 0 starts a group. Its local memory is [localBegin, localEnd).
  WorkItem &enter(std::uint64_t group, std::uint32_t item, std::uintptr_t localBegin,
                  std::uintptr_t localEnd);

  /// Finds the object of a pointer whose origin the compiler could not see.
  Attempt resolve(const Attempt &attempt) const {
    return attempt.object > kUnknownPrivateObject ? attempt : findObject(attempt);
  }

  Verdict read(const Attempt &attempt) {
    const Bounds &bounds = launch.objects[attempt.object];
    const bool isPlain = !bounds.isWatched && bounds.bytes != MemoryExtent::kUnknown &&
                         bounds.holds(attempt.offset, attempt.bytes) && isAligned(attempt);
    return isPlain ? kAllowed : readWatched(attempt);
  }
  /// Carries a write to shared memory out too, if it is given the `value`.
  Verdict write(const Attempt &attempt, const void *value);
  void checkAlignment(const Attempt &attempt);
  /// `isUsed` is false for a read whose result is dropped, and `colour` is that of a write.
  void accessImage(WorkItem &item, std::uint32_t site, std::uint32_t object,
                   const ImageRequest &request, bool isUsed, const Colour *colour);

  // These follow spoiled bytes through memory, each after the check of its access.
  void loadSpoiled(const Attempt &load, SpoiledValue &value) const;
  void storeSpoiled(const Attempt &store, const SpoiledValue &value);
  void copySpoiled(const Attempt &from, const Attempt &to);
  void useUnwritten(Trace trace);

  void divideByZero(const WorkItem &item, std::uint32_t site);
  /// Lets all work-items go on that wait where `first` does.
  void passBarrier(const WorkItem &first, Fences fences);
  void passSubGroupBarrier(const WorkItem &item, std::uint32_t site, Fences fences);

  /// Hands the numbers of repeats to the reports, when the launch has ended.
  void countRepeats() const;
  bool isIncomplete() const { return races.isIncomplete(); }

private:
  struct Tally {
    Fault first;
    std::uint64_t times = 0;
  };
  using FaultKey = std::tuple<FaultKind, std::uint32_t, std::uint32_t, std::uint32_t, bool>;

  bool isLocal(const Attempt &attempt) const {
    return Bounds{.bytes = localBytes}.holds(attempt.address - localBegin, attempt.bytes) &&
           attempt.bytes != 0;
  }
  /// The group's local memory, and the private memory that follows it.
  bool isInScratch(std::uintptr_t address) const {
    return address - localBegin < launch.geometry.scratchBytes;
  }
  bool isAligned(const Attempt &attempt) const {
    const Site &site = sites[attempt.site];
    return ((attempt.address - site.inset) & (site.alignment - 1)) == 0 || attempt.bytes == 0;
  }
  bool isShared(const Attempt &attempt) const;
  Touch touchOf(const Attempt &attempt) const;

  Attempt findObject(Attempt attempt) const;
  Verdict readWatched(const Attempt &attempt);
  bool isInBounds(const Attempt &attempt);
  std::optional<FaultKind> checkUnbounded(const Attempt &attempt);

  std::optional<SpoiledBytes::Place> placeOf(const Attempt &attempt) const;
  llvm::SmallVector<SpoiledByte, 16> spoilageOf(const Attempt &read) const;
  void spoil(const Attempt &write, llvm::ArrayRef<SpoiledByte> bytes, bool mayHaveGaps);

  Fault faultOf(FaultKind kind, const Attempt &attempt) const;
  void reportRace(const Attempt &attempt, const Rival &rival);
  void reportRace(Fault fault, const Rival &rival);
  void report(const Fault &fault);

  const Launch &launch;
  const Site *sites;
  Reports &reports;
  RaceFinder races;
  SpoiledBytes spoiled;
  MappedMemory mapped;
  std::vector<WorkItem> items;
  std::map<FaultKey, Tally> tallies;

  std::uint64_t group = 0;
  std::uint32_t groupSize = 0;
  std::uintptr_t localBegin = 0, localBytes = 0;
};

} // namespace trefoil::compiler::check
