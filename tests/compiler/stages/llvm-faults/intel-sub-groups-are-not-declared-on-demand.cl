// RUN: not %opencl_clang -cl-ext=+cl_intel_subgroups -Dcl_intel_subgroups %s 2>&1 | FileCheck %s

// CHECK: use of undeclared identifier 'intel_sub_group_shuffle'
int second(int x) { return intel_sub_group_shuffle(x, 1); }
