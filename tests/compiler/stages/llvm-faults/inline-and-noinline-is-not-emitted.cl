// RUN: %opencl_clang %s | FileCheck %s

// CHECK-DAG: define available_externally {{.*}} @emitted(
// CHECK-DAG: declare {{.*}} @left_out(
inline int emitted(int x) { return x; }
inline __attribute__((noinline)) int left_out(int x) { return x; }

int both(int x) { return emitted(left_out(x)); }
