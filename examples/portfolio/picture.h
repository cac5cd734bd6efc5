#pragma once

#include "common/svg.h"
#include "portfolio/market.h"

namespace portfolio {

/// The prices of a few stocks, and the correlation matrix.
Svg drawMarket(const Market &market, const Statistics &statistics);

} // namespace portfolio
