// The normal distribution function, by formula 26.2.17 of Abramowitz and Stegun.
float normal(float d) {
  float k = 1.0f / (1.0f + 0.2316419f * fabs(d));
  float series = 1.781477937f + k * (-1.821255978f + k * 1.330274429f);
  series = k * (0.31938153f + k * (-0.356563782f + k * series));
  float tail = 0.39894228f * exp(-0.5f * d * d) * series;
  return d > 0.0f ? 1.0f - tail : tail;
}

kernel void call_price(global const float *spot, global const float *strike,
                       global const float *years, global float *price, float rate,
                       float volatility) {
  size_t i = get_global_id(0);
  float spread = volatility * sqrt(years[i]);
  float d1 = (log(spot[i] / strike[i]) + rate * years[i]) / spread + 0.5f * spread;
  price[i] = spot[i] * normal(d1) - strike[i] * exp(-rate * years[i]) * normal(d1 - spread);
}
