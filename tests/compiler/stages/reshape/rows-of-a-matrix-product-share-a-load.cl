// DEFINE: %{rows} = --plan width=8,rows=8 --global 1000x1000
// RUN: trefoil-stage %s --cpu x86-64-v3 %{rows} --step jam-rows | FileCheck %s
// RUN: trefoil-stage %s --cpu x86-64-v3 %{rows} --step clean-up | FileCheck %s --check-prefix=WIDE

// One element of b serves eight rows.
// CHECK:     [[B:%.*]] = load float, ptr addrspace(1) %{{.*}}
// CHECK-COUNT-8: call float @llvm.fma.f32(float [[B]],
// CHECK-NOT: @llvm.fma
// CHECK:     br i1

// WIDE-COUNT-8: call <8 x float> @llvm.fma.v8f32(
kernel void product(global float *a, global float *b, global float *c) {
  const size_t x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < 1000; k++)
    sum += b[k * 1000 + x] * a[y * 1000 + k];
  c[y * 1000 + x] = sum;
}
