// Consecutive members of a chain that one piece of code runs.
#pragma once

#include "compiler/driver/chains/staged_chain.h"

namespace trefoil::compiler {

struct ChainPiece {
  /// The launch that the code would make if it ran whole.
  struct Launch {
    KernelEntry entry;
    const CodeLayout &layout;
    bool runsInTiles;
    LaunchRequest request;
    Size3 groupSize;
  };

  const Member &last() const { return tools->members.list[end - 1]; }
  /// Whether its range is that of its last member. Otherwise it has one work-item for each
  /// position.
  bool keepsGroups() const { return !draft || draft->recipe.isFed; }

  /// What the code of the draft may assume.
  Specialization facts() const;
  /// How long its members take on all threads together.
  double seconds() const;

  // These need `derived` if there is a draft, and a member that is a launch.

  Launch launch() const;
  Stage makeStage(const Launch &launch, const Size3 &groupSize, const Schedule &schedule) const;

  const ChainTools *tools = nullptr;
  std::size_t end = 0;        ///< Of the members.
  std::optional<Draft> draft; ///< Without one, it is one member with its own code.
  std::shared_ptr<const DerivedCode> derived;
};

/// How the store of an array that has been released begins.
TileStore::Start startOfReleased(const Members &members, std::uint32_t array);

} // namespace trefoil::compiler
