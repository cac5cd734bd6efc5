// RUN: trefoil-stage %s --cpu x86-64-v3 --step flatten --print module --options -cl-std=CL2.0 \
// RUN:   | FileCheck %s --implicit-check-not=twice

// The program's own `noinline` is only a hint.
__attribute__((noinline)) float twice(float x) { return 2 * x; }

// CHECK-DAG: "trefoil-lane-call"="slow-path"
// CHECK-DAG: "trefoil-lane-call"="printf"
// CHECK-DAG: "trefoil-lane-call"="protocol"
kernel void report(global float *in, write_only pipe float out) {
  const float x = sin(twice(in[get_global_id(0)]));
  printf("%f\n", x);
  write_pipe(out, &x);
}
