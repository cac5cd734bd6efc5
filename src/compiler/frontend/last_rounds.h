// Sub-group functions on the way out of a loop.
#pragma once

#include <llvm/IR/Module.h>

namespace trefoil::compiler {

/// Needs:      Clang's output, with the names of its blocks.
/// Guarantees: A call that may reach a sub-group function, and stands in a loop of the source, is
/// in
///             that loop's cycle: if a `break` or `return` may follow, it gets an edge to the
///             loop's head that is never taken.
/// Why:        Lanes meet where a cycle ends, so the call would also see those of other rounds.
void keepSubGroupCallsInTheirRounds(llvm::Module &module);

} // namespace trefoil::compiler
