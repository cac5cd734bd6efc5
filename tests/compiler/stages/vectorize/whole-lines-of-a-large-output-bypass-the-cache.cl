// RUN: trefoil-stage %s --cpu x86-64-v3 --exceeds-cache --kernel scale --to bypass-cache \
// RUN:   | FileCheck %s --check-prefix=IR
// RUN: trefoil-stage %s --cpu x86-64-v3 --exceeds-cache --kernel scale | FileCheck %s
// RUN: trefoil-stage %s --cpu x86-64-v3 --exceeds-cache --kernel quads | FileCheck %s
// RUN: trefoil-stage %s --cpu x86-64-v3 --exceeds-cache --kernel strides | FileCheck %s
// RUN: trefoil-stage %s --cpu x86-64-v4 --exceeds-cache --kernel strides | FileCheck %s

// IR: and i64 %{{.+}}, 63
// IR: store <{{[0-9]+}} x float> {{.+}}, align 64, !nontemporal
// CHECK-DAG: vmovnt
// CHECK-DAG: sfence

// RUN: trefoil-stage %s --cpu x86-64-v3 --kernel scale | FileCheck %s --check-prefix=NO
// RUN: trefoil-stage %s --cpu x86-64-v3 --exceeds-cache --kernel scale --plan width=8 \
// RUN:   | FileCheck %s --check-prefix=NO
// RUN: trefoil-stage %s --cpu x86-64-v3 --exceeds-cache --kernel in_place | FileCheck %s --check-prefix=NO
// RUN: trefoil-stage %s --cpu x86-64-v3 --exceeds-cache --kernel gaps | FileCheck %s --check-prefix=NO
// RUN: trefoil-stage %s --cpu x86-64-v3 --exceeds-cache --kernel signals | FileCheck %s --check-prefix=NO

// NO:     trefoil.entry
// NO-NOT: vmovnt

kernel void scale(global float *out, global const float *in, int n) {
  int i = get_global_id(0);
  if (i < n) out[i] = 3 * in[i];
}

kernel void quads(global float4 *out, global const float4 *in) {
  out[get_global_id(0)] = 3 * in[get_global_id(0)];
}

kernel void strides(global double *out, global const double *in, long n) {
  for (long i = get_global_id(0); i < n; i += get_global_size(0))
    out[i] = 3 * in[i];
}

kernel void in_place(global float *v) { v[get_global_id(0)] *= 3; }

kernel void gaps(global float4 *out) { out[2 * get_global_id(0)] = 1; }

kernel void signals(global float *out, global int *done) {
  out[get_global_id(0)] = 1;
  atomic_inc(done);
}
