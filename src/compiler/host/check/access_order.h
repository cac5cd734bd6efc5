// Decides whether barriers order an earlier access before the present one.
#pragma once

#include "compiler/host/check/check_table.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

namespace trefoil::compiler::check {

/// Who made an access, where and when, in one word. 0 is no access.
using Record = std::uint64_t;

inline constexpr std::uint32_t kNoSite = UINT32_MAX;

/// The kinds of memory that a barrier's flags name, in the order of their bits.
enum Space : std::uint8_t { kLocalSpace, kGlobalSpace, kImageSpace, kSpaceCount };

/// A work-item, by linear ids.
struct Actor {
  std::uint64_t group = 0;
  std::uint32_t item = 0;
};

/// Keeps the time of the one group that a thread is running. It advances at each barrier.
class AccessOrder {
public:
  /// A record's fields are as wide as the launch needs, and the time gets the remaining bits.
  AccessOrder(std::uint32_t sites, std::uint32_t groupSize, std::uint64_t groups,
              std::uint32_t subGroupSize)
      : subGroupShift(std::countr_zero(subGroupSize)),
        subGroupBarriers((groupSize + subGroupSize - 1) / subGroupSize + 1),
        itemShift(std::bit_width(sites)), groupShift(itemShift + std::bit_width(wholeGroup())),
        timeShift(std::min<unsigned>(groupShift + std::bit_width(groups), 63)),
        itemMask(bits(itemShift, groupShift)), groupMask(bits(groupShift, timeShift)) {}

  /// The item that stands for the group as a whole. It is in no work-item's sub-group.
  std::uint32_t wholeGroup() const { return (subGroupBarriers.size() - 1) << subGroupShift; }

  void startGroup(std::uint64_t number) {
    group = (number << groupShift) & groupMask;
    present = group;
    time = 0;
    groupBarriers = {};
    std::ranges::fill(subGroupBarriers, Barriers{});
  }
  void passBarrier(std::uint32_t site, Fences fences) { pass(groupBarriers, site, fences); }
  void passSubGroupBarrier(std::uint32_t item, std::uint32_t site, Fences fences) {
    pass(subGroupBarriers[item >> subGroupShift], site, fences);
  }

  Record record(std::uint32_t item, std::uint32_t site) const {
    return present | std::uint64_t(item) << itemShift | (site + 1);
  }
  std::uint32_t siteOf(Record record) const { return (record & bits(0, itemShift)) - 1; }
  Actor actorOf(Record record) const {
    return {(record & groupMask) >> groupShift, std::uint32_t((record & itemMask) >> itemShift)};
  }
  bool isOfOtherGroup(Record record) const { return (record & groupMask) != group; }

  /// 0 for accesses of one work-item, 1 within a sub-group, 2 within a group, and otherwise 3.
  unsigned distance(Record first, Record second) const {
    const Record difference = first ^ second;
    if (difference & groupMask) return 3;
    if ((difference & itemMask) >> (itemShift + subGroupShift)) return 2;
    return difference & itemMask ? 1 : 0;
  }

  /// Whether there was no access, or a barrier for `space` that `item` took part in has come since.
  bool isSettled(Record earlier, std::uint32_t item, Space space) const {
    if (earlier == 0) return true;
    if (isOfOtherGroup(earlier)) return false;
    const std::uint64_t then = earlier >> timeShift;
    return then < groupBarriers.lastFor[space] ||
           (then < subGroupBarriers[item >> subGroupShift].lastFor[space] &&
            distance(earlier, record(item, 0)) < 2);
  }

  bool isConcurrent(Record earlier, std::uint32_t item, Space space) const {
    bool isOwn = (earlier & (groupMask | itemMask)) == (group | std::uint64_t(item) << itemShift);
    return !isOwn && !isSettled(earlier, item, space);
  }

  /// The site of a barrier that lies between an earlier access and `item`, whatever its flags.
  std::uint32_t barrierSince(Record earlier, std::uint32_t item) const {
    if (isOfOtherGroup(earlier)) return kNoSite;
    const std::uint64_t then = earlier >> timeShift;
    if (then < groupBarriers.last) return groupBarriers.lastSite;
    const Barriers &near = subGroupBarriers[item >> subGroupShift];
    return then < near.last && distance(earlier, record(item, 0)) < 2 ? near.lastSite : kNoSite;
  }

private:
  /// The times of the last barriers of a group or sub-group.
  struct Barriers {
    std::array<std::uint64_t, kSpaceCount> lastFor{};
    std::uint64_t last = 0;
    std::uint32_t lastSite = kNoSite;
  };

  static std::uint64_t bits(unsigned from, unsigned to) {
    return (std::uint64_t(1) << to) - (std::uint64_t(1) << from);
  }

  /// Records stop at the latest time that they can hold, and all then count as settled.
  void pass(Barriers &barriers, std::uint32_t site, Fences fences) {
    present = group | std::min(++time, UINT64_MAX >> timeShift) << timeShift;
    barriers.last = time;
    barriers.lastSite = site;
    for (unsigned space = 0; space < kSpaceCount; ++space)
      if (fences & 1U << space) barriers.lastFor[space] = time;
  }

  const unsigned subGroupShift;
  Barriers groupBarriers;
  std::vector<Barriers> subGroupBarriers;
  const unsigned itemShift, groupShift, timeShift;
  const std::uint64_t itemMask, groupMask;
  std::uint64_t group = 0, present = 0; ///< As parts of a record.
  std::uint64_t time = 0;
};

} // namespace trefoil::compiler::check
