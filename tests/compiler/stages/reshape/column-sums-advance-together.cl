// DEFINE: %{plan} = --plan width=8,loops=breadth-first
// RUN: trefoil-stage %s --cpu x86-64-v3 %{plan} --step breadth-first | FileCheck %s
// RUN: trefoil-stage %s --cpu x86-64-v3 %{plan} --step split-regions \
// RUN:   | FileCheck %s --check-prefix=SPLIT

// CHECK:      phi float
// CHECK:      call void @__trefoil_barrier()
// CHECK:      call void @llvm.prefetch
// CHECK-NEXT: load float

// SPLIT: ; regions: 2, with a place for each group
kernel void column_sums(global float *in, global float *out) {
  float sum = 0;
  for (int k = 0; k < 512; k++)
    sum += in[k * 4096 + get_global_id(0)];
  out[get_global_id(0)] = sum;
}
