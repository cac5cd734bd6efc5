#pragma once

#include <vector>

namespace portfolio {

struct Market {
  /// Generates a geometric random walk from 100, each stock correlated with the one before it.
  Market(int stocks, int days, int seed);

  int stocks, days;
  std::vector<float> prices; ///< stocks x days.
};

/// All arrays are row-major, with one row for each stock.
struct Statistics {
  std::vector<float> returns; ///< stocks x (days - 1).
  std::vector<float> mean;
  std::vector<float> covariance, correlation; ///< stocks x stocks.
};

/// The reference: one thread, in float. Unlike the kernels, it computes each pair of stocks once.
Statistics runSerially(const Market &market);

} // namespace portfolio
