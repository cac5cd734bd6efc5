// Decides whether barriers order an earlier access before the present one.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace trefoil::compiler::check {

/// Who made an access, where and when, in one word. 0 is no access.
using Record = std::uint64_t;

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
    time = lastBarrier = 0;
    std::ranges::fill(subGroupBarriers, 0);
  }
  void passBarrier() { lastBarrier = advance(); }
  void passSubGroupBarrier(std::uint32_t item) {
    subGroupBarriers[item >> subGroupShift] = advance();
  }

  Record record(std::uint32_t item, std::uint32_t site) const {
    return present | std::uint64_t(item) << itemShift | (site + 1);
  }
  std::uint32_t siteOf(Record record) const { return (record & bits(0, itemShift)) - 1; }
  Actor actorOf(Record record) const {
    return {(record & groupMask) >> groupShift, std::uint32_t((record & itemMask) >> itemShift)};
  }
  bool isOfOtherGroup(Record record) const { return (record & groupMask) != group; }

  /// Whether there was no access, or a barrier that `item` took part in has come since.
  bool isSettled(Record earlier, std::uint32_t item) const {
    if (earlier == 0) return true;
    if (isOfOtherGroup(earlier)) return false;
    std::uint64_t then = earlier >> timeShift;
    std::uint32_t subGroup = item >> subGroupShift;
    return then < lastBarrier || (then < subGroupBarriers[subGroup] &&
                                  actorOf(earlier).item >> subGroupShift == subGroup);
  }

  bool isConcurrent(Record earlier, std::uint32_t item) const {
    bool isOwn = (earlier & (groupMask | itemMask)) == (group | std::uint64_t(item) << itemShift);
    return !isOwn && !isSettled(earlier, item);
  }

private:
  static std::uint64_t bits(unsigned from, unsigned to) {
    return (std::uint64_t(1) << to) - (std::uint64_t(1) << from);
  }

  /// Records stop at the latest time that they can hold, and all then count as settled.
  std::uint64_t advance() {
    present = group | std::min(++time, UINT64_MAX >> timeShift) << timeShift;
    return time;
  }

  const unsigned subGroupShift;
  std::vector<std::uint64_t> subGroupBarriers; ///< The time of each sub-group's last one.
  const unsigned itemShift, groupShift, timeShift;
  const std::uint64_t itemMask, groupMask;
  std::uint64_t group = 0, present = 0; ///< As parts of a record.
  std::uint64_t time = 0, lastBarrier = 0;
};

} // namespace trefoil::compiler::check
