// RUN: trefoil-stage %s --cpu x86-64-v3 --step front-end --print module > %t.source.ll
// RUN: trefoil-stage %t.source.ll --cpu x86-64-v3 --from link --to flatten --print module > %t.ll
// RUN: trefoil-stage %t.ll --cpu x86-64-v3 --from specialize --arg n=77 --plan width=8 \
// RUN:   | FileCheck %s

// CHECK: .long 77
// CHECK: vmovups %ymm
kernel void fill(global int *out, int n) { out[get_global_id(0)] = n; }
