// Runs checks in child processes, so that a crash or a hang is one more verdict.
// The caller must not have loaded a driver: each child loads its own, with its own settings.
#pragma once

#include "verdict.h"

#include <cstdint>
#include <functional>

namespace trefoil::generator {

/// Calls `check` for 0 to `count` - 1 in a child, and `report` here with each verdict, in order.
/// The verdict's log has what the child wrote on stderr meanwhile.
/// One child serves many checks; it is replaced after a failure, which may have damaged it.
void runIsolated(std::uint64_t count, unsigned secondsEach,
                 const std::function<Verdict(std::uint64_t)> &check,
                 const std::function<void(std::uint64_t, const Verdict &)> &report);

} // namespace trefoil::generator
