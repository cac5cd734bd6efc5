// RUN: trefoil-stage %s --step front-end | FileCheck %s

// CHECK: mul i32 {{.*}}, 1103515245
int scramble(int x) { return x * 1103515245; }

kernel void hash(global int *v) { v[0] = scramble(v[0]); }
