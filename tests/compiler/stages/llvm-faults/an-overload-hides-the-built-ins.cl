// RUN: not %opencl_clang %s 2>&1 | FileCheck %s

__attribute__((overloadable)) int max(int a, int b, int c) { return a; }

// CHECK: too few arguments to function call, expected 3, have 2
int positive(int x) { return max(x, 0); }
