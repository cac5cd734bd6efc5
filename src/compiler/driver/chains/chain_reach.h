// How many of the queued commands a chain could take.
#pragma once

#include "compiler/fuse/bands.h"
#include "compiler/fuse/slabs.h"

namespace trefoil::compiler {

/// Takes commands from a source for as long as they fit slabs, bands, or one merged kernel.
class ChainReach {
public:
  ChainReach(ChainSource &source, bool explains);

  std::size_t longest() const { return std::max(inSlabs, inBands); }

  /// Those that fit, and the one after them if only its footprint was in the way.
  Members members;
  std::size_t inSlabs = 0, inBands = 0; ///< One merged kernel can always be cut into slabs.
  Bands bands;
  bool lacksModel = false;          ///< The reach may be longer next time.
  std::optional<Obstacle> obstacle; ///< Only if it `explains`.

private:
  /// Gives the obstacle that the command is by itself, if any.
  std::string add(const ChainCommand &command, bool isUrgent);
  bool fitsSlabs(const Member &member, unsigned threads);
  std::string whyLastMemberIsApart() const;

  Skew skew;
  std::uint64_t nanoseconds = 0; ///< Of the members.
};

} // namespace trefoil::compiler
