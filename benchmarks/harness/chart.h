#pragma once

#include "common/svg.h"
#include "harness/results.h"

/// Bars of the first driver's speed-up over each other driver, on a logarithmic axis.
Svg drawChart(const Table &table, const std::vector<std::string> &drivers);
