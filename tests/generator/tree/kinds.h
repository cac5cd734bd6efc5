// What a program may have beyond the spotless arithmetic, control flow and barriers that all have.
#pragma once

#include <array>
#include <set>
#include <string_view>

namespace trefoil::generator {

enum class Kind {
  GuardedLoads,
  BenignRaces,
  Overflow,
  Misalignment,
  Locks,
  Flags,
  SubGroups,
  GroupFunctions,
  InStep,
  Half,
  Images,
  SameBits,
};

inline constexpr std::array<std::string_view, 12> kKindNames{
    "guarded-loads", "benign-races",    "overflow", "misalignment", "locks",  "flags",
    "sub-groups",    "group-functions", "in-step",  "half",         "images", "same-bits"};

using Kinds = std::set<Kind>;

} // namespace trefoil::generator
