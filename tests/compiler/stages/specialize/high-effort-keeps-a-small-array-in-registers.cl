// RUN: trefoil-stage %s --cpu x86-64-v3 --step specialize --effort high \
// RUN:   | FileCheck %s --implicit-check-not=alloca
// RUN: trefoil-stage %s --cpu x86-64-v3 --step specialize --effort normal \
// RUN:   | FileCheck %s --check-prefixes=NORMAL,CHECK

#define FIVE(code) code code code code code

// NORMAL: alloca [32 x i32]
// CHECK:  store i32 {{.*}}, ptr addrspace(1) %out
kernel void schedule(global uint *out, uint x) {
  uint words[32];
  for (int i = 0; i < 32; i++) {
    FIVE(x = rotate(x, x); x ^= i;)
    words[i] = x;
  }
  *out = words[20];
}
