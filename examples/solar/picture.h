#pragma once

#include "common/svg.h"
#include "solar/atmosphere.h"

namespace solar {

/// Net flux and heating rate against pressure, averaged over the columns.
Svg drawProfiles(const Atmosphere &atmosphere, const Radiation &radiation);

} // namespace solar
