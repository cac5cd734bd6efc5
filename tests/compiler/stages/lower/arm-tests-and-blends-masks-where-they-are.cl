// RUN: trefoil-stage %s --cpu neoverse-n1 --plan width=8 --step generate-code \
// RUN:   | FileCheck %s --check-prefix=NEON --implicit-check-not=uzp1 --implicit-check-not=cmlt
// RUN: trefoil-stage %s --cpu neoverse-v1 --sve-bits 256 --plan width=8 --step generate-code \
// RUN:   | FileCheck %s --check-prefix=SVE --implicit-check-not=uzp1 --implicit-check-not=umov

// NEON:      fmla
// NEON:      bit
// NEON:      umaxp
// NEON-NEXT: fmov
// NEON-NEXT: cbnz
// SVE:       {{fmad|fmla}} z
// SVE:       cmplt p{{[0-9]+}}.s
// SVE:       b.ne
kernel void count_rounds(global float *v) {
  float z = v[get_global_id(0)];
  int rounds = 0;
  for (; z < 4 && rounds < 100; rounds++)
    z = z * z + 0.3f;
  v[get_global_id(0)] = rounds;
}
