#include "portfolio/market.h"

#include "common/random.h"

namespace portfolio {

Market::Market(int stocks, int days, int seed)
    : stocks(stocks), days(days), prices(size_t(stocks) * days) {
  constexpr double kDrift = 0.0001, kVolatility = 0.10; // Both for one day.
  Random random(seed);
  std::vector<double> shocks(days);
  for (int stock = 0; stock < stocks; ++stock) {
    const double likeness = stock == 0 ? 0 : random.uniform(0.96, 1); // To the stock before.
    const double own = std::sqrt(1 - likeness * likeness);
    double price = 100;
    for (int day = 0; day < days; ++day) {
      prices[stock * days + day] = price;
      shocks[day] = likeness * shocks[day] + own * random.normal();
      price *= std::exp(kDrift - kVolatility * kVolatility / 2 + kVolatility * shocks[day]);
    }
  }
}

Statistics runSerially(const Market &market) {
  const size_t n = market.stocks, periods = market.days - 1;
  std::vector<float> returns(n * periods), mean(n), covariance(n * n), correlation(n * n);
  for (size_t i = 0; i < n; ++i) {
    const float *prices = &market.prices[i * market.days];
    float sum = 0;
    for (size_t t = 0; t < periods; ++t)
      sum += returns[i * periods + t] = prices[t + 1] / prices[t] - 1;
    mean[i] = sum / periods;
  }
  for (size_t i = 0; i < n; ++i)
    for (size_t j = 0; j <= i; ++j) {
      float sum = 0;
      for (size_t t = 0; t < periods; ++t)
        sum += returns[i * periods + t] * returns[j * periods + t];
      covariance[i * n + j] = covariance[j * n + i] = sum / periods - mean[i] * mean[j];
    }
  for (size_t i = 0; i < n; ++i)
    for (size_t j = 0; j <= i; ++j)
      correlation[i * n + j] = correlation[j * n + i] =
          covariance[i * n + j] / std::sqrt(covariance[i * n + i] * covariance[j * n + j]);
  return {std::move(returns), std::move(mean), std::move(covariance), std::move(correlation)};
}

} // namespace portfolio
