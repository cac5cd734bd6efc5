// RUN: trefoil-stage %s --cpu x86-64-v3 --plan width=8 --local 64 --step build-entry \
// RUN:   | FileCheck %s --implicit-check-not=__trefoil_ --implicit-check-not=define

// CHECK: ; local variables: 256 bytes
// CHECK: define void @trefoil.entry(
// CHECK-DAG: store <8 x i32> {{.*}}, ptr addrspace(3)
// CHECK-DAG: store <8 x i32> {{.*}}, ptr addrspace(1)
kernel void reverse(global int *v) {
  local int copy[64];
  copy[get_local_id(0)] = v[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  v[get_global_id(0)] = copy[63 - get_local_id(0)];
}
