// A fixed number of work-items, whatever the length of the arrays.
kernel void leaky_relu(global const float *x, global const float *bias, global float *y, long n) {
  for (long i = get_global_id(0); i < n; i += get_global_size(0)) {
    float v = x[i] + bias[i];
    y[i] = v > 0.0f ? v : 0.01f * v;
  }
}
