#pragma once

#include "solar/atmosphere.h"

namespace solar {

/// The reference: one thread, in float, a column at a time so that its data stays in the cache.
/// Unlike the kernels, it skips cloud-free layers and skies that a column does not have.
Radiation runSerially(const Atmosphere &atmosphere);

} // namespace solar
