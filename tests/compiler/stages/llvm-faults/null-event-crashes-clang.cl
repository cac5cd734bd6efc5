// RUN: not --crash %opencl_clang %s 2>&1 | FileCheck %s

// CHECK: Generating code for declaration 'clear'
void clear(clk_event_t *event) { *event = CLK_NULL_EVENT; }
