kernel void saxpy(float a, global const float *x, global const float *y, global float *z, int n) {
  int i = get_global_id(0);
  if (i < n) z[i] = a * x[i] + y[i];
}
