// RUN: trefoil-stage %s --cpu x86-64-v3 --plan width=8 --step lower | FileCheck %s

// CHECK-LABEL: define {{.*}} @trefoil.entry
// CHECK: {{^}}loop:
// CHECK: [[SUM:%.*]] = phi <8 x float>
// CHECK: br i1 {{.*}} !prof
// CHECK: store <8 x float> [[SUM]], ptr [[SLOT:%[^,]*]],
// CHECK: call float @slow_sin
// CHECK: load <8 x float>, ptr [[SLOT]],
kernel void f(global float *v, int n) {
  float x = v[get_global_id(0)], sum = 0;
  for (int k = 0; k < n; k++)
    sum += sin(x * k);
  v[get_global_id(0)] = sum;
}
