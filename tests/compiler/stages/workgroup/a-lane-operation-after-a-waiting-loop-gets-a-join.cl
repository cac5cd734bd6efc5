// RUN: trefoil-stage %s --cpu x86-64-v3 --local 64 --step split-regions | FileCheck %s

// Only the first reduction after the loop needs one.
// CHECK:      ; stop: contest
// CHECK-NEXT: ; stop: join
// CHECK-NOT:  ; stop:
kernel void sums(global int *lock, global int *out, int n) {
  const int before = sub_group_reduce_add(n);
  while (atomic_xchg(lock, before) != 0) {}
  *out = sub_group_reduce_add(sub_group_reduce_add(n));
}
