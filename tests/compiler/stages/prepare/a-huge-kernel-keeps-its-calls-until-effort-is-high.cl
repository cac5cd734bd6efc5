// RUN: trefoil-stage %s --cpu x86-64-v3 --step flatten | FileCheck %s --check-prefix=KEPT
// RUN: trefoil-stage %s --cpu x86-64-v3 --step inline-kept-calls --effort high | FileCheck %s

#define FOUR(code) code code code code
#define SIXTY_FOUR(code) FOUR(FOUR(FOUR(code)))

uint mix_bits(uint x) {
  SIXTY_FOUR(FOUR(x = (x ^ x >> 7) * 9;))
  return x;
}

// KEPT-COUNT-64: call i32 @program.mix_bits(
// CHECK-NOT:     call
// CHECK:         ret void
kernel void hash(global uint *v) { SIXTY_FOUR(*v = mix_bits(*v);) }
