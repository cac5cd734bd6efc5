#pragma once

#include "portfolio/market.h"

namespace portfolio {

/// Markowitz's problem c x = mean - riskFree. With as many stocks as days the covariance is
/// singular, so c is the covariance with all but its diagonal scaled by 1 - shrinkage.
struct Problem {
  const Statistics &statistics;
  double riskFree; ///< The daily return without risk.
  double shrinkage;
};

struct Tangency {
  std::vector<double> weights; ///< x, scaled to sum to 1.
  /// The sum of x. If it is negative, the tangent touches the inefficient half of the frontier.
  double scale;
  double dailyReturn, dailyRisk;
};

Tangency solve(const Problem &problem);

/// How far `tangency` is from solving `problem`, relative to the right-hand side.
double residual(const Problem &problem, const Tangency &tangency);

} // namespace portfolio
