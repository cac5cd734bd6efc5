// DEFINE: %{sve} = trefoil-stage %s --step generate-code --cpu
// RUN: %{sve} neoverse-v2 --plan width=4 --kernel copy_some | FileCheck %s
// RUN: %{sve} neoverse-v1 --sve-bits 256 --plan width=8 --kernel copy_some | FileCheck %s
// RUN: %{sve} a64fx --sve-bits 512 --plan width=16 --kernel copy_some | FileCheck %s
// RUN: %{sve} neoverse-v1 --sve-bits 256 --plan width=8 --kernel mix \
// RUN:   | FileCheck %s --check-prefix=SHUFFLE --implicit-check-not='[sp'
// RUN: trefoil-stage %s --step vectorize-loops --cpu neoverse-v1 --sve-bits 256 --plan width=1 \
// RUN:   --kernel increment | FileCheck %s --check-prefix=LOOP --implicit-check-not='<vscale'
// RUN: not %{sve} neoverse-v1 --sve-bits 384 --kernel mix 2>&1 | FileCheck %s --check-prefix=ODD

// One register holds the gang.
// CHECK:     ld1w { z{{[0-9]+}}.s }, [[SOME:p[0-9]+]]/z, [x{{[0-9]+}}, z{{[0-9]+}}.s, sxtw
// CHECK-NOT: ld1w
// CHECK:     st1w { z{{[0-9]+}}.s }, [[SOME]], [x
// CHECK-NOT: st1w
// ODD: SVE's registers must have 128, 256 or 512 bits, not 384
kernel void copy_some(global const float *in, global float *out, global const int *places) {
  const int i = get_global_id(0);
  if (places[i] >= 0) out[i] = in[places[i]];
}

// SHUFFLE: tbl z
kernel void mix(global const float *in, global float *out) {
  out[get_global_id(0)] = in[3 * get_global_id(0)];
}

// LOOP: load <8 x i32>
kernel void increment(global int *v, int n) {
  for (int k = 0; k < n; k++)
    v[k]++;
}
