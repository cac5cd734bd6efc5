// RUN: trefoil-stage %s --cpu x86-64-v3 --plan width=8 --step share-addresses | FileCheck %s
// RUN: trefoil-stage %s --cpu x86-64-v3 --plan width=8 --step share-addresses --large-buffers \
// RUN:   | FileCheck %s --check-prefix=LARGE

// CHECK:     load float, ptr addrspace(1) [[FIRST:%[^,]+]]
// CHECK:     getelementptr {{.*}} [[FIRST]], i64 400
// LARGE-NOT: i64 400
// LARGE:     store float
kernel void difference(global float *in, global float *out, int start) {
  const int i = start + get_global_id(0);
  out[get_global_id(0)] = in[i] - in[i + 100];
}
