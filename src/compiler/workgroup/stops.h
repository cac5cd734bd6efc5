// Lets a work-item that waits for another one step aside.
#pragma once

#include "compiler/ir/optimizer.h"
#include "compiler/workgroup/private_memory.h"

#include <optional>

namespace trefoil::compiler {

/// The operand of Primitive::Stop. A work-item leaves a stop as it leaves a barrier, but at its
/// gang's next turn, wherever the rest of its group is.
enum class Stop : std::uint8_t {
  Yield,   ///< In a loop that may wait, after some rounds.
  Contest, ///< The same, but lanes go on one at a time, so that they do not spoil each other's try.
  Join,    ///< Lanes go on only when none of their sub-group is at an earlier stop.
  Meeting, ///< The same for their whole gang.
  Cut,     ///< Only ends the code that is copied for earlier stops.
};

/// The last three stand on one side of a branch, which work-items that come from a stop must take.
inline bool isGated(Stop stop) { return stop != Stop::Yield && stop != Stop::Contest; }

using MeetingPoints = llvm::SmallPtrSet<const llvm::Instruction *, 16>;

/// Gives the offset in the frame of an i32 that must be 0 whenever a gang starts or leaves a
/// barrier, or nothing if no stop was needed.
///
/// Needs:      Normalised control flow, which it keeps, and waiting loops marked.
/// Guarantees: No mark is left. A lane that has stopped holds no other up, until that other comes
/// to
///             a lane operation, which sees the lanes that it would have seen without stops.
/// Why:        The work-item that a loop waits for may be a lane of the same gang, that has left
/// the
///             loop with the lock or has yet to run the other side of a branch.
std::optional<std::uint64_t> insertStops(llvm::Function &kernel, const MeetingPoints &meetings,
                                         FrameLayout &frame, Optimizer &optimizer);

} // namespace trefoil::compiler
