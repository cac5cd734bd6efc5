// Sixteen double sums stay in private memory while a few coefficients at a time pass through local memory.
kernel void filter_bank(global const double* signal, global const double* coef, global double* out, int n, int taps, int filters) {
  local double tile[4][16];
  int x = get_local_id(0), y = get_local_id(1), at = get_group_id(0) * 64 + y * 16 + x, first = get_group_id(1) * 16;
  double sum[16];
  for (int f = 0; f < 16; f++) sum[f] = 0;
  for (int t = 0; t < taps; t += 4) {
    double s[4];
    for (int j = 0; j < 4; j++) s[j] = signal[at + t + j];
    tile[y][x] = coef[(t + y) * filters + first + x];
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int j = 0; j < 4; j++)
#pragma unroll
      for (int f = 0; f < 16; f++) sum[f] += s[j] * tile[j][f];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int f = 0; f < 16; f++) out[(first + f) * n + at] = sum[f];
}
