// RUN: not %opencl_clang %s 2>&1 | FileCheck %s

// CHECK: Invalid bitcast
int is_valid(void) { return is_valid_reserve_id(CLK_NULL_RESERVE_ID); }
