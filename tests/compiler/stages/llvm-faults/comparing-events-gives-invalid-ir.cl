// RUN: not %opencl_clang %s 2>&1 | FileCheck %s

// CHECK: Invalid operand types for ICmp instruction
int are_same(clk_event_t a, clk_event_t b) { return a == b; }
