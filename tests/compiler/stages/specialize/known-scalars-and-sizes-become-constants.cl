// RUN: trefoil-stage %s --cpu x86-64-v3 --step specialize --arg n=8 --local 32 | FileCheck %s
// RUN: trefoil-stage %s --cpu x86-64-v3 --step specialize | FileCheck %s --check-prefix=UNKNOWN

// CHECK:   lshr i32 %{{.*}}, 3
// CHECK:   store i32 32,
// UNKNOWN: udiv i32
kernel void divide(global uint *v, uint n) {
  v[0] /= n;
  v[1] = get_local_size(0);
}
