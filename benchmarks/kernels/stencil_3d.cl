// One Jacobi step for Laplace's equation, with fixed borders.
kernel void jacobi(global const double *in, global double *out, int n) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  int z = get_global_id(2);
  int i = (z * n + y) * n + x;
  if (x == 0 || y == 0 || z == 0 || x == n - 1 || y == n - 1 || z == n - 1)
    out[i] = in[i];
  else
    out[i] = (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n]) / 6.0;
}
