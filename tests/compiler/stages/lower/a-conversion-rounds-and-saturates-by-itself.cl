// RUN: trefoil-stage %s --cpu x86-64-v3 --plan width=8 \
// RUN:   | FileCheck %s --implicit-check-not=vroundps --implicit-check-not=vmaxps

// CHECK: vminps
// CHECK-NEXT: vcvtps2dq
// CHECK: vpackuswb
kernel void f(global const float *in, global uchar *out) {
  out[get_global_id(0)] = convert_uchar_sat_rte(in[get_global_id(0)]);
}
