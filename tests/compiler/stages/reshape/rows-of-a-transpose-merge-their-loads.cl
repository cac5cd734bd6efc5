// RUN: trefoil-stage %s --cpu x86-64-v3 --plan width=8,dimension=1,rows=8 --step merge-rows \
// RUN:   | FileCheck %s

// Lanes lie along the rows of `out`, and each lane reads its eight elements at once.
// CHECK:         load <8 x float>
// CHECK-COUNT-8: store float
kernel void transpose(global float *in, global float *out) {
  const size_t x = get_global_id(0), y = get_global_id(1);
  out[x * 4100 + y] = in[y * 4100 + x];
}
