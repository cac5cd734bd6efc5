// RUN: trefoil-stage %s --step link | FileCheck %s

// CHECK-LABEL: define {{.*}} @gcd(
// CHECK-NOT:   call {{.*}} @gcd(
// CHECK:       {{^}}}
uint gcd(uint a, uint b) { return b == 0 ? a : gcd(b, a % b); }

kernel void reduce(global uint *v) { v[0] = gcd(v[0], v[1]); }
