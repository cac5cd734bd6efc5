// RUN: clang -target spirv64 -cl-std=CL2.0 -O0 -c %s -o - | spirv-dis - | FileCheck %s

// The operand must be a vector of booleans.
// CHECK:      [[INTEGERS:%.*]] = OpLoad %v4uint
// CHECK-NEXT: OpAny %bool [[INTEGERS]]
void any_of_integers(global int4 *v, global int *out) { *out = any(*v); }

// The exponent must be a vector.
// CHECK:      [[EXPONENT:%.*]] = OpLoad %uint
// CHECK-NEXT: ldexp %{{.*}} [[EXPONENT]]
void one_exponent(global float4 *v, int power) { *v = ldexp(*v, power); }

// SPIR-V 1.4 has retired this instruction.
// CHECK: OpAtomicCompareExchangeWeak
void weak_swap(global atomic_int *value, global int *expected) {
  atomic_compare_exchange_weak(value, expected, 1);
}
