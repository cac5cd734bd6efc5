// RUN: trefoil-stage %s --cpu x86-64-v3 --local 32 --step find-meetings | FileCheck %s

// CHECK: ; meeting points: {{[1-9]}}
kernel void sum_in_step(global int *flag, volatile local int *sums) {
  const size_t i = get_local_id(0);
  while (atomic_or(flag, 0) == 0) {}
  sums[i] += sums[i + 2];
  sums[i] += sums[i + 1];
}
