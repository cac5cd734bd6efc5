// Where lanes that have stopped catch up with the rest of their gang.
#pragma once

#include "compiler/workgroup/stops.h"

namespace trefoil::compiler {

/// The lane operations, but for each LaneOperation::Meet at which waiting might hang.
/// Needs normalised control flow, waiting loops marked, and local variables still apart.
MeetingPoints findMeetingPoints(llvm::Function &kernel);

/// The joins and cuts that the kernel's yields call for, each to go before its instruction.
llvm::SmallVector<std::pair<llvm::Instruction *, Stop>> findJoins(llvm::Function &kernel,
                                                                  const MeetingPoints &meetings);

} // namespace trefoil::compiler
