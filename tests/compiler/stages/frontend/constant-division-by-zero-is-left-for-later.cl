// RUN: trefoil-stage %s --step front-end --options -w | FileCheck %s

// CHECK-NOT: poison
// CHECK:     srem i32 5,
// CHECK-NOT: poison
kernel void remainder_of_five(global int *out) { out[0] = 5 % 0; }
