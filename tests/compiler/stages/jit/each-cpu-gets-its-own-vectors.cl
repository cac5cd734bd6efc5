// RUN: trefoil-stage %s --cpu x86-64 --plan width=4 --step generate-code \
// RUN:   | FileCheck %s --check-prefix=SSE --implicit-check-not=ldexpf
// RUN: trefoil-stage %s --cpu x86-64-v3 --plan width=8 --step generate-code \
// RUN:   | FileCheck %s --check-prefix=AVX2 --implicit-check-not=ldexpf
// RUN: trefoil-stage %s --cpu x86-64-v4 --plan width=16 --step generate-code \
// RUN:   | FileCheck %s --check-prefix=AVX512 --implicit-check-not=ldexpf
// RUN: trefoil-stage %s --cpu neoverse-n1 --plan width=4 --step generate-code \
// RUN:   | FileCheck %s --check-prefix=NEON --implicit-check-not=ldexpf

// SSE:    mulps {{.*}}%xmm
// AVX2:   vmulps {{.*}}%ymm
// AVX512: vscalefps {{.*}}%zmm
// NEON:   fmul v{{[0-9]+}}.4s
kernel void grow(global int *powers, global float *v) {
  const int power = powers[get_global_id(0)];
  float value = v[power];
  barrier(CLK_GLOBAL_MEM_FENCE);
  do value = ldexp(value, power);
  while (value < 100);
  v[get_global_id(0)] = value;
}
