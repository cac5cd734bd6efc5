// An inclusive prefix sum: scan each block, scan the blocks' totals, add them back.
#define BLOCK 256

kernel void scan_blocks(global const uint *in, global uint *out, global uint *totals) {
  local uint sums[BLOCK];
  int lid = get_local_id(0);
  sums[lid] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int offset = 1; offset < BLOCK; offset *= 2) {
    uint earlier = lid >= offset ? sums[lid - offset] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[lid] += earlier;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = sums[lid];
  if (lid == BLOCK - 1) totals[get_group_id(0)] = sums[lid];
}

kernel void add_totals(global uint *values, global const uint *scannedTotals) {
  if (get_group_id(0) > 0) values[get_global_id(0)] += scannedTotals[get_group_id(0) - 1];
}
