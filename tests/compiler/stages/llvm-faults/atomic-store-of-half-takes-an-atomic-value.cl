// RUN: %opencl_clang -cl-ext=+all -Dcl_ext_float_atomics -D__opencl_c_ext_fp16_global_atomic_load_store \
// RUN:   %s | FileCheck %s

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// CHECK: declare {{.*}} @_Z12atomic_storePU3AS1VU7_AtomicDhS_(
void set(volatile global atomic_half *object, half value) { atomic_store(object, value); }
