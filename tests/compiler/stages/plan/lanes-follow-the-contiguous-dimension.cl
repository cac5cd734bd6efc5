// RUN: trefoil-stage %s --cpu x86-64-v3 --step plan --effort normal --print plans | FileCheck %s

// CHECK-NOT: dimension=0
// CHECK:     dimension=1
kernel void fill(global float *out) { out[get_global_id(0) * 1000 + get_global_id(1)] = 1; }
