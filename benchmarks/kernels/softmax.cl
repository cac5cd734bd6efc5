// One group for each row.
#define GROUP 64

kernel void softmax(global const float *in, global float *out, int columns) {
  local float scratch[GROUP];
  int lid = get_local_id(0);
  in += get_group_id(0) * columns;
  out += get_group_id(0) * columns;

  float largest = -INFINITY;
  for (int i = lid; i < columns; i += GROUP)
    largest = fmax(largest, in[i]);
  scratch[lid] = largest;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = GROUP / 2; step > 0; step /= 2) {
    if (lid < step) scratch[lid] = fmax(scratch[lid], scratch[lid + step]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  largest = scratch[0];
  barrier(CLK_LOCAL_MEM_FENCE);

  float sum = 0.0f;
  for (int i = lid; i < columns; i += GROUP) {
    out[i] = exp(in[i] - largest);
    sum += out[i];
  }
  scratch[lid] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = GROUP / 2; step > 0; step /= 2) {
    if (lid < step) scratch[lid] += scratch[lid + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int i = lid; i < columns; i += GROUP)
    out[i] /= scratch[0];
}
