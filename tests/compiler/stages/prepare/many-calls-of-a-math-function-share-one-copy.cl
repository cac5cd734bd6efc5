// RUN: trefoil-stage %s --cpu x86-64-v3 --step flatten --kernel few \
// RUN:   | FileCheck %s --check-prefix=FEW
// RUN: trefoil-stage %s --cpu x86-64-v3 --step widen --kernel many --plan width=8 | FileCheck %s

#define FOUR(code) code code code code

// FEW-NOT: @_Z3expf
// FEW:     ret void
kernel void few(global float *v) { FOUR(v[get_global_id(0)] = exp(v[get_global_id(0)]);) }

// CHECK: call {{.*}}<8 x float> @_Z3expf
kernel void many(global float *v) {
  FOUR(FOUR(FOUR(FOUR(v[get_global_id(0)] = exp(v[get_global_id(0)]);))))
}
