// DEFINE: %{debug} = --options -g --local 64
// RUN: trefoil-stage %s --cpu x86-64-v3 %{debug} --step pin-variables \
// RUN:   | FileCheck %s --check-prefix=PINNED
// RUN: trefoil-stage %s --cpu x86-64-v3 %{debug} --step specialize-lightly \
// RUN:   | FileCheck %s --check-prefix=PINNED
// RUN: trefoil-stage %s --cpu x86-64-v3 %{debug} --step place-variables \
// RUN:   | FileCheck %s --check-prefix=PLACED --implicit-check-not=alloca
// RUN: trefoil-stage %s --cpu x86-64-v3 %{debug} --step describe-gangs \
// RUN:   | FileCheck %s --check-prefix=DESCRIBED

// Nothing reads the variable, but gdb may.
// PINNED: alloca i32
// PINNED: store volatile i32 42, ptr %

// PLACED: ; gang frame:
// PLACED: call ptr @__trefoil_gang_frame()
// PLACED: store volatile i32 42, ptr %

// DESCRIBED: #dbg_declare({{.*}} !DIExpression(DW_OP_deref
kernel void idle(void) { int answer = 42; }
