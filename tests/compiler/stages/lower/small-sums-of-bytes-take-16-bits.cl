// RUN: trefoil-stage %s --cpu x86-64-v3 --plan width=16 --to lower --kernel fits | FileCheck %s
// RUN: trefoil-stage %s --cpu x86-64-v3 --plan width=16 --to lower --kernel overflows \
// RUN:   | FileCheck %s --check-prefix=WIDE

#define SUM(weight) out[i] = (in[i] + in[i + 2]) * 28 + in[i + 1] * weight

// CHECK: mul <16 x i16>
// CHECK: zext <16 x i16> {{.*}} to <16 x i32>
kernel void fits(global const uchar *in, global int *out) {
  const size_t i = get_global_id(0);
  SUM(201);
}

// WIDE: add {{.*}}<16 x i32>
kernel void overflows(global const uchar *in, global int *out) {
  const size_t i = get_global_id(0);
  SUM(202);
}
