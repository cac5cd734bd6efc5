#pragma once

#include "generate/generate.h"
#include "verdict.h"

namespace trefoil::generator {

/// Runs every launch on the loader's first device, in this process, and compares all buffers.
/// Buffers lie next to unmapped pages, so that a lane that should be off crashes if it strays.
/// Each launch is run `runs` times, as far as that takes only a moment.
Verdict runOnDevice(const Sample &sample, int runs = 0);

} // namespace trefoil::generator
