// Statistics of a stock market. Arrays are row-major, with one row for each stock.
// Prices on `days` days give days - 1 returns.

// Range: stocks.
kernel void returns(global const float *prices, global float *r, int days) {
  int i = get_global_id(0);
  for (int t = 0; t < days - 1; t++)
    r[i * (days - 1) + t] = prices[i * days + t + 1] / prices[i * days + t] - 1.0;
}

// Range: stocks.
kernel void mean(global const float *r, global float *mu, int days) {
  int i = get_global_id(0);
  float sum = 0.0;
  for (int t = 0; t < days - 1; t++)
    sum += r[i * (days - 1) + t];
  mu[i] = sum / (days - 1.0);
}

// Range: stocks x stocks.
kernel void covariance(global const float *r, global const float *mu, global float *c, int stocks,
                       int days) {
  int i = get_global_id(0);
  int j = get_global_id(1);
  float sum = 0.0;
  for (int t = 0; t < days - 1; t++)
    sum += r[i * (days - 1) + t] * r[j * (days - 1) + t];
  c[i * stocks + j] = sum / (days - 1.0) - mu[i] * mu[j];
}

// Range: stocks x stocks.
kernel void correlation(global const float *c, global float *rho, int stocks) {
  int i = get_global_id(0);
  int j = get_global_id(1);
  rho[i * stocks + j] = c[i * stocks + j] / sqrt(c[i * stocks + i] * c[j * stocks + j]);
}
