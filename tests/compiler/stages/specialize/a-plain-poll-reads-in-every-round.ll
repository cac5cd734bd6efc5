; RUN: trefoil-stage %s --cpu x86-64-v3 --step specialize | FileCheck %s

; CHECK:      loop:
; CHECK-NEXT: call void @__trefoil_wait(
; CHECK-NEXT: %flag = load
define void @kernel(ptr addrspace(1) %in) {
entry:
  br label %loop
loop:
  %flag = load i32, ptr addrspace(1) %in
  %again = icmp eq i32 %flag, 0
  br i1 %again, label %loop, label %after
after:
  ret void
}
