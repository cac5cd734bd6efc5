; RUN: trefoil-stage %s --cpu x86-64-v3 --plan width=8,loops=depth-first --step split-inductions \
; RUN:   --print shapes | FileCheck %s

; CHECK:     [[COUNTER:%.*]] = phi i64 [ 0, %entry ], {{.*}} ; uniform
; CHECK-NOT: phi
; CHECK:     add i64 %x, [[COUNTER]] ; strided by 1
define void @kernel(ptr addrspace(1) %out, i64 %n) {
entry:
  %x = call i64 @__trefoil_global_id(i32 0)
  br label %loop
loop:
  %i = phi i64 [%x, %entry], [%next, %loop]
  %p = getelementptr i32, ptr addrspace(1) %out, i64 %i
  store i32 0, ptr addrspace(1) %p
  %next = add i64 %i, 32
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %after
after:
  ret void
}
