// DEFINE: %{plan} = --plan width=8,loops=depth-first
// RUN: trefoil-stage %s --cpu x86-64-v3 %{plan} --step unroll-row-walks \
// RUN:   | FileCheck %s --check-prefix=UNROLLED
// RUN: trefoil-stage %s --cpu x86-64-v3 %{plan} --step merge-accesses | FileCheck %s

// UNROLLED-COUNT-4: load float
// CHECK:            load <{{[0-9]+}} x float>
kernel void row_sums(global float *in, global float *out) {
  float sum = 0;
  for (int k = 0; k < 1000; k++)
    sum += in[get_global_id(0) * 1000 + k];
  out[get_global_id(0)] = sum;
}
