// RUN: trefoil-stage %s --cpu x86-64-v3 --plan width=1 --step vectorize-loops | FileCheck %s

// CHECK: load <8 x i32>
// CHECK: store <8 x i32>
kernel void increment(global int *v, int n) {
  for (int k = 0; k < n; k++)
    v[k]++;
}
