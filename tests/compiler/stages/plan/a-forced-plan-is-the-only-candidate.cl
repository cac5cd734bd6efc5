// RUN: trefoil-stage %s --cpu x86-64-v3 --step plan --print plans \
// RUN:   --plan width=4,dimension=0,rows=2,loops=depth-first,tiles=narrow | FileCheck %s
// RUN: trefoil-stage %s --cpu x86-64-v3 --step plan --print plans \
// RUN:   | FileCheck %s --check-prefix=FREE

// CHECK-NOT: width
// CHECK:     width=4,dimension=0,rows=2,loops=depth-first,tiles=narrow
// CHECK-NOT: width

// FREE-DAG: rows=1
// FREE-DAG: rows=4
kernel void product(global float *a, global float *b, global float *c) {
  const size_t x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < 1000; k++)
    sum += b[k * 1000 + x] * a[y * 1000 + k];
  c[y * 1000 + x] = sum;
}
