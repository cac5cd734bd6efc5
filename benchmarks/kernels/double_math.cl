kernel void damped_wave(global const double *x, global double *y, double exponent) {
  size_t i = get_global_id(0);
  y[i] = pow(x[i], exponent) * exp(-0.1 * x[i]) * sin(3.0 * x[i]) + log(1.0 + x[i]) * cos(x[i]);
}
