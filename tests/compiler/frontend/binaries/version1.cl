// The source of version1.bin.
typedef struct {
  float slope;
  int offset;
} Line;

constant int kSteps[4] = {10, 20, 30, 40};

kernel void reverse_roots(global float *values, Line line) {
  local float roots[4];
  size_t i = get_local_id(0);
  roots[i] = sqrt(values[i]);
  barrier(CLK_LOCAL_MEM_FENCE);
  values[i] = line.slope * roots[3 - i] + line.offset + kSteps[3 - i];
}
