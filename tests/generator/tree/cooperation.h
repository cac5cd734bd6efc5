// The ways in which work-items act together or wait for each other. A statement names one by its
// index in a table here. The oracle knows what they mean, and the printer how they are written.
#pragma once

#include "expression.h"

#include <span>

namespace trefoil::generator {

/// A sub-group or work-group function.
struct Collective {
  enum Team {
    ActiveItems, ///< Those of the sub-group that get there together.
    SubGroup,
    Group,
  };
  enum Result { Total, InclusiveScan, ExclusiveScan, First, Chosen, Elect, Ballot, Any, All, Same };

  const char *spelling; ///< `{0}` is the value, and `{1}` the member that is chosen.
  Team team;
  Result result;
  Op op = Op::Add;

  bool takesCondition() const { return result == Ballot || result == Any || result == All; }
  Type resultType(Type operand) const {
    return result == Ballot ? kULong : result >= Elect ? kInt : operand;
  }
};

/// The lines around a section. They see `lock`, which points to two `int`s that start at zero.
struct LockForm {
  const char *take, *release;
  bool drawsTickets = false; ///< Each turn adds one to both `int`s. Other locks leave them at zero.
  bool needsOpenCl2 = false;
};

/// Lines that set the `int` at `flag` to `{0}`, or that wait until it is set and copy it to `{0}`.
struct FlagForm {
  /// Who waits. In a sub-group or group one member polls for all, and `{1}` is a spare tile.
  enum Waiter { OneItem, SubGroup, Group };

  const char *text;
  bool needsOpenCl2 = false;
  Waiter waiter = OneItem;
};

std::span<const Collective> collectives();
// In these texts `{space}` is the address space, and `{fence}` a fence for all memory.
std::span<const LockForm> lockForms();
std::span<const FlagForm> publishForms();
std::span<const FlagForm> awaitForms(); ///< Sorted by their waiter.

} // namespace trefoil::generator
