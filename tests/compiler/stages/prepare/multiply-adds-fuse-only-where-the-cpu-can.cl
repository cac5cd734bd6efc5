// RUN: trefoil-stage %s --cpu x86-64-v3 --step flatten | FileCheck %s --check-prefix=FUSED
// RUN: trefoil-stage %s --cpu x86-64-v2 --step flatten | FileCheck %s --check-prefix=APART

// FUSED: call float @llvm.fma.f32(
// APART: fmul float
// APART: fadd float
kernel void axpy(global float *v, float a) { v[0] = a * v[1] + v[2]; }
