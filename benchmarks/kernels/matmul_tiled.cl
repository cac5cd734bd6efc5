#define TILE 16

kernel void matmul(global const float *a, global const float *b, global float *c, int n) {
  local float aTile[TILE][TILE];
  local float bTile[TILE][TILE];
  int lx = get_local_id(0);
  int ly = get_local_id(1);
  int column = get_global_id(0);
  int row = get_global_id(1);
  float sum = 0.0f;
  for (int start = 0; start < n; start += TILE) {
    aTile[ly][lx] = a[row * n + start + lx];
    bTile[ly][lx] = b[(start + ly) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; k++)
      sum += aTile[ly][k] * bTile[k][lx];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}
