// One small group for each column, so neighbouring groups, not neighbouring work-items, share cache lines.
kernel void group_per_column(global const float* in, global float* out) {
  local float part[16];
  int t = get_local_id(0), column = get_group_id(0); float top = -INFINITY;
  for (int r = 0; r < 128; r++) { float v = in[(t * 128 + r) * 2048 + column]; top = v > top ? v : top; }
  part[t] = top;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (t == 0) { for (int i = 1; i < 16; i++) top = fmax(top, part[i]); out[column] = top; }
}
