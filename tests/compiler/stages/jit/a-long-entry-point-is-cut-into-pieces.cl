// RUN: trefoil-stage %s --cpu x86-64-v3 --plan width=8 --step clean-up | FileCheck %s

#define EIGHT(code) code code code code code code code code

// CHECK:         define void @trefoil.entry(
// CHECK-COUNT-2: define internal
kernel void hash(global uint *v) {
  uint x = v[get_global_id(0)];
  EIGHT(EIGHT(EIGHT(EIGHT(x = (x ^ x >> 7) * 9 + 1; x ^= x << 3;))))
  v[get_global_id(0)] = x;
}
