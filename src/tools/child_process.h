#pragma once

#include <functional>

namespace trefoil::tool {

/// Runs `body` in a child process, which ends with its result, and returns the status of waitpid.
/// Signals that are sent to this process meanwhile go to the child.
int runInChild(const std::function<int()> &body);

/// Ends this process by the signal that ended a child. Otherwise returns the child's exit status.
int passOn(int waitStatus);

} // namespace trefoil::tool
