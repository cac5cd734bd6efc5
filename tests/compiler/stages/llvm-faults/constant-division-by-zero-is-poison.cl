// RUN: %opencl_clang -w %s | FileCheck %s

// OpenCL C gives the remainder an unspecified value, so the result should be 0.
// CHECK: ret i32 poison
int masked(void) { return (5 % 0) & 0; }
