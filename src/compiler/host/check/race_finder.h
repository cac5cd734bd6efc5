// Compares each access to shared memory with the earlier ones that shadow memory remembers.
#pragma once

#include "compiler/host/check/access_order.h"
#include "compiler/host/check/checked_launch.h"
#include "compiler/host/check/shadow_memory.h"

#include <optional>
#include <unordered_map>

namespace trefoil::compiler::check {

/// An access to memory that work-items share.
struct Touch {
  std::uint32_t item;
  std::uint32_t site;
  Space space;
  std::uintptr_t address;
  std::uint64_t bytes;
};

/// The earlier access of a race.
struct Rival {
  std::uint32_t site;
  Actor actor;
  std::uint32_t barrierSite; ///< Of one between the two whose flags do not order them, if any.
};

/// Follows the groups that one thread runs. Whichever of two threads comes second to a byte of
/// global memory sees the first.
class RaceFinder {
public:
  /// The size of a cell of global memory's shadow.
  static unsigned globalWords(const Launch &launch);

  RaceFinder(const Launch &launch, ShadowMemory &globalShadow);

  void startGroup(std::uint64_t number, std::uint32_t size, std::uintptr_t localBegin);
  void passBarrier(std::uint32_t site, Fences fences);
  void passSubGroupBarrier(std::uint32_t item, std::uint32_t site, Fences fences) {
    order.passSubGroupBarrier(item, site, fences);
  }

  std::optional<Rival> read(const Touch &touch);
  /// Carries the write out too, if it is given the `value`.
  std::optional<Rival> write(const Touch &touch, const void *value);
  /// The kernel writes a pixel itself, so a digest of the colour stands for the value.
  std::optional<Rival> writePixel(const Touch &touch, std::uint64_t colour);

  bool isIncomplete() const { return localShadow.isIncomplete(); }

private:
  std::uint32_t actingItem(const Touch &touch) const;
  std::optional<ShadowMemory::Lock> lock(const Touch &touch);
  void forEachCell(const Touch &touch, auto &&visit);
  Record recordWrite(const Touch &touch, ShadowWord *cell, auto &&keepsValue);
  void remember(ShadowWord *pair, const Touch &touch) const;
  bool racesWith(Record earlier, const Touch &touch) const;
  bool hasRepeated(Record write, const Touch &touch) const;
  std::optional<Rival> finish(const Touch &touch, Record conflict);

  const Launch &launch;
  const Site *sites;
  ShadowMemory &globalShadow;
  const unsigned lastWord; ///< Of a cell of local memory, and of one that has a colour.
  ShadowMemory localShadow;
  AccessOrder order;

  std::uint64_t group = 0;
  std::uint32_t groupSize = 0;
  std::uintptr_t localBegin = 0;
  /// For each work-item, the memory that no barrier has ordered since it used an atomic's result.
  std::vector<Fences> acquired;
  bool hasAcquired = false; ///< Some work-item has, through global memory.
  /// The writes of others whose value this group has written again, and where it has.
  std::unordered_map<Record, Record> repeats;
};

} // namespace trefoil::compiler::check
