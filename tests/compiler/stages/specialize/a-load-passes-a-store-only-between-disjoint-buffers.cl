// RUN: trefoil-stage %s --cpu x86-64-v3 --step specialize | FileCheck %s --check-prefix=APART
// RUN: trefoil-stage %s --cpu x86-64-v3 --step specialize --overlap | FileCheck %s

// APART:         load i32
// APART-NOT:     load
// CHECK-COUNT-2: load i32
kernel void spread(global int *in, global int *out) {
  out[0] = in[0];
  out[1] = in[0];
}
