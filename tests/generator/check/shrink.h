#pragma once

#include "generate/generate.h"

namespace trefoil::generator {

/// Makes a program as small as it can while it stays valid and `stillFails` holds.
Sample shrink(Sample failing, const std::function<bool(const Sample &)> &stillFails);

} // namespace trefoil::generator
