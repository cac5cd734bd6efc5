// RUN: trefoil-stage %s --cpu x86-64-v3 --step specialize --kernel retry \
// RUN:   | FileCheck %s --implicit-check-not=__trefoil_wait
// RUN: trefoil-stage %s --cpu x86-64-v3 --step specialize --kernel lock \
// RUN:   | FileCheck %s --check-prefix=LOCK --implicit-check-not=retry_loop

// CHECK: call void @retry_loop(
// CHECK: define internal void @retry_loop(
// CHECK: cmpxchg
kernel void retry(global int *value) {
  int seen = 0, expected;
  do {
    expected = seen;
    seen = atomic_cmpxchg(value, expected, 2 * expected);
  } while (seen != expected);
}

// A swap that expects a fixed value waits for somebody.
// LOCK: call void @__trefoil_wait(i32 4)
// LOCK: cmpxchg
kernel void lock(global int *flag) {
  while (atomic_cmpxchg(flag, 0, 1) != 0) {}
}
