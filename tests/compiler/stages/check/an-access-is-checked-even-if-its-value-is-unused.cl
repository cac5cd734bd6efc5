// RUN: trefoil-stage %s --cpu x86-64-v3 --check --step insert-checks | FileCheck %s

// CHECK: call {{.*}} @trefoil.check.read(
// CHECK: call {{.*}} @trefoil.check.write(
kernel void overwrite(global int *v, int n) {
  int unused = v[n];
  v[0] = 1;
}
