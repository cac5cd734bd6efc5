// How a kernel's work-items are laid onto the CPU.
#pragma once

#include "compiler/analysis/lane_shapes.h"
#include "compiler/analysis/specialization.h"
#include "compiler/target/target.h"

namespace trefoil::compiler {

/// Plain bytes, so that the kernel cache can hold it.
struct Plan {
  enum Reason : std::uint8_t {
    Cheapest,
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

  unsigned width = 1;           ///< Lanes in a gang.
  unsigned laneDimension = 0;   ///< The dimension along which a gang's work-items lie.
  unsigned rows = 1;            ///< Work-items along rowDimension() that each lane runs at once.
  unsigned subGroups = 1;       ///< In a gang, if the kernel has lane operations.
  Reason reason = Cheapest;     ///< For the width.
  bool alwaysFull = false;      ///< No gang has idle lanes.
  bool alignedGlobally = false; ///< A gang's first global id is a multiple of the width.
  bool walksColumns = false; ///< Tiles are one gang wide, as the next row reuses the cache lines.
  bool breadthFirst = false; ///< Some loops run outside the loop over work-items.
  bool flatGroups = false;   ///< Gangs follow the local linear id, across the ends of rows.
  bool mayWait = false;      ///< A loop may wait for another work-item.
  bool mayTrap = false;
  double cyclesPerItem = 0;

  unsigned rowDimension() const { return laneDimension == 0 ? 1 : 0; }
  unsigned layerDimension() const { return laneDimension == 2 ? 1 : 2; }
  Neighbours lanes() const { return Neighbours::inGang(laneDimension, width, alignedGlobally); }
};

/// Needs a specialised kernel. A `forcedWidth` of 0 leaves the choice to the cost model.
Plan choosePlan(llvm::Function &kernel, const Specialization &facts, const Target &target,
                unsigned forcedWidth);

} // namespace trefoil::compiler
