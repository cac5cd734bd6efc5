// RUN: trefoil-stage %s --cpu x86-64-v2 --step plan --print plans | FileCheck %s
// RUN: trefoil-stage %s --cpu x86-64-v4 --step plan --print plans | FileCheck %s

// CHECK: width=32,dimension=0
__attribute__((intel_reqd_sub_group_size(32)))
kernel void sum(global int *v) { v[get_global_id(0)] = sub_group_reduce_add(v[get_global_id(0)]); }
