// RUN: trefoil-stage %s --cpu x86-64-v3 --step load --kernel wanted \
// RUN:   | FileCheck %s --implicit-check-not=other

// CHECK-DAG: define {{.*}}void @wanted(ptr addrspace(1) {{.*}}%out)
// CHECK-DAG: define internal {{.*}} @_Z13get_global_idj(
// CHECK-DAG: call {{.*}} @__trefoil_global_id(i32 0)
// A name of the program's cannot meet one of the library's or LLVM's.
// CHECK-DAG: define internal {{.*}} @program.fmaf(
float fmaf(float x) { return x; }

kernel void wanted(global float *out) { out[get_global_id(0)] = fmaf(1); }
kernel void other(global float *out) { out[0] = 2; }
