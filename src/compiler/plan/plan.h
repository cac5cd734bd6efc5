// How a kernel's work-items are laid onto the CPU.
#pragma once

#include "compiler/analysis/outputs.h"
#include "compiler/analysis/packed_values.h"
#include "compiler/analysis/specialization.h"
#include "contract/plan_text.h"

#include <llvm/ADT/Sequence.h>

namespace trefoil::compiler {

/// The choices, and what follows from them. Plain bytes, so that the kernel cache can hold it.
struct Plan : PlanChoices {
  enum Reason : std::uint8_t {
    Cheapest,
    Measured,
    Setting,
    TooFewItems,
    LocalRaces,
    LargePrivateMemory,
    OwnVectors,
    SubGroups,
    Warps,
    KeptCalls,
    Debugging
  };

  unsigned subGroups = 1;       ///< In a gang, if the kernel has lane operations.
  Reason reason = Cheapest;     ///< For the width.
  bool alwaysFull = false;      ///< No gang has idle lanes.
  bool alignedGlobally = false; ///< A gang's first global id is a multiple of the width.
  bool flatGroups = false;      ///< Gangs follow the local linear id, across the ends of rows.
  bool mayWait = false;         ///< A loop may wait for another work-item.
  bool mayTrap = false;
  std::array<std::uint8_t, 3> foldedBits{}; ///< See Neighbours.
  std::uint32_t groupLength = 0; ///< If lanes lie across groups, the local size in their dimension.
  /// One bit for each dimension in which lanes across groups would win if there were more groups.
  std::uint8_t lacksGroups = 0;
  Outputs outputs; ///< Those that stores which bypass the caches would go to.
  double cyclesPerItem = 0;
  double shareOfFetches = 0; ///< Of that time, for the lines that such stores would not read.
  double codeSize = 1;       ///< Roughly, in machine instructions.

  unsigned rowDimension() const { return laneDimension == 0 ? 1 : 0; }
  unsigned layerDimension() const { return laneDimension == 2 ? 1 : 2; }
  VectorLayout vectorLayout() const { return VectorLayout(vectors); }
  Neighbours lanes() const {
    if (acrossGroups) return Neighbours::acrossGroups(laneDimension, width, groupLength);
    return folded ? Neighbours::inFoldedGang(laneDimension, foldedBits, alignedGlobally)
                  : Neighbours::inGang(laneDimension, width, alignedGlobally);
  }
  /// The work-items that a gang takes along a dimension.
  unsigned extent(unsigned dimension) const {
    if (acrossGroups) return 1;
    if (folded) return 1U << foldedBits[dimension];
    return dimension == laneDimension ? width : dimension == rowDimension() ? rows : 1;
  }
  /// The groups that run together along a dimension.
  unsigned groupsAlong(unsigned dimension) const {
    return acrossGroups && dimension == laneDimension ? width : 1;
  }
  bool runsInTiles(const Specialization &facts) const { return facts.ownTiles && !acrossGroups; }

  bool dependsOnGroupRoom() const { return acrossGroups || lacksGroups; }
  /// Whether a launch with this room for groups would get no better plan than `assumed` has got.
  bool suits(const Size3 &groupRoom, const Specialization &assumed) const {
    return llvm::none_of(llvm::seq(3U), [&](unsigned d) {
      const std::uint64_t planned = assumed.groupRoom[d];
      return (lacksGroups >> d & 1 && groupRoom[d] >= std::max<std::uint64_t>(2 * planned, 4)) ||
             4 * groupRoom[d] <= std::min<std::uint64_t>(planned, groupsAlong(d));
    });
  }
};

} // namespace trefoil::compiler
