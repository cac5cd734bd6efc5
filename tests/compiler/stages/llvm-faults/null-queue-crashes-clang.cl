// RUN: not --crash %opencl_clang %s 2>&1 | FileCheck %s

// CHECK: Generating code for declaration 'is_null'
int is_null(queue_t queue) { return queue == CLK_NULL_QUEUE; }
