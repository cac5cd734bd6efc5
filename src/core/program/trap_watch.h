// Fails a launch whose kernel reaches a trap.
#pragma once

#include "core/context.h"
#include "runtime/kernel_work.h"

namespace trefoil {

/// Fails with CL_OUT_OF_RESOURCES if the trap has happened. The message also goes to stderr, as
/// few programs listen to their context or look at a launch's status.
void requireNoTrap(const Trap &trap, std::string_view kernel);

/// The work of a kernel that may trap. Throws std::bad_alloc.
std::unique_ptr<runtime::Work> makeWatchedWork(Context &context, std::string_view kernel,
                                               Dispatch dispatch, runtime::ArgumentBlock arguments);

} // namespace trefoil
