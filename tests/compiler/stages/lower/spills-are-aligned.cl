// RUN: trefoil-stage %s --cpu x86-64-v4 --plan width=64 | FileCheck %s

// CHECK: andq $-64, %rsp
// CHECK: vmov{{aps|dqa64}} %zmm{{[0-9]+}}, {{[0-9]*}}(%rsp)
kernel void f(global float *v, int n) {
  float sums[12] = {0}, x = v[get_global_id(0)], total = 0;
  for (int k = 0; k < n; k++)
#pragma unroll
    for (int j = 0; j < 12; j++)
      sums[j] = sums[j] * x + j;
#pragma unroll
  for (int j = 0; j < 12; j++)
    total += sums[j];
  v[get_global_id(0)] = total;
}
