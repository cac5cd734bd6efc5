// RUN: trefoil-stage %s --cpu x86-64-v3 --plan width=8 | FileCheck %s --implicit-check-not=vpextrd

// CHECK-COUNT-8: movslq {{[0-9]*}}(%rsp)
kernel void look_up(global const float *in, global const int *at, global float *out, int n) {
  const size_t i = get_global_id(0);
  out[i] = in[at[i] * n];
}
