// One partial dot product for each group.
kernel void partial_dot(global const float *a, global const float *b, global float *partial,
                        local float *scratch, uint n) {
  uint i = get_global_id(0);
  uint lid = get_local_id(0);
  scratch[lid] = i < n ? a[i] * b[i] : 0.0f;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint step = get_local_size(0) / 2; step > 0; step >>= 1) {
    if (lid < step) scratch[lid] += scratch[lid + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (lid == 0) partial[get_group_id(0)] = scratch[0];
}
