// Tiles along one diagonal at each launch, so a scalar and the size change every time.
kernel void wavefront(global const int* cost, global int* best, int pitch, int diagonal, int skip) {
  local int tile[17][17], price[16][16];
  int t = get_local_id(0), column = get_group_id(0) + skip, corner = (diagonal - column) * 16 * pitch + column * 16;
  for (int y = 0; y < 16; y++) price[y][t] = cost[corner + (y + 1) * pitch + t + 1];
  if (t == 0) tile[0][0] = best[corner];
  tile[0][t + 1] = best[corner + t + 1]; tile[t + 1][0] = best[corner + (t + 1) * pitch];
  for (int d = 0; d < 31; d++) {
    barrier(CLK_LOCAL_MEM_FENCE);
    int y = d - t;
    if (y >= 0 && y < 16) tile[y + 1][t + 1] = price[y][t] + min(tile[y][t], min(tile[y][t + 1], tile[y + 1][t]));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int y = 0; y < 16; y++) best[corner + (y + 1) * pitch + t + 1] = tile[y + 1][t + 1];
}
