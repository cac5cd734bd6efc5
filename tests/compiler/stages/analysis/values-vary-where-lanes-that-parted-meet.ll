; RUN: trefoil-stage %s --cpu x86-64-v4 --step plan --plan width=16 --print shapes | FileCheck %s

define void @kernel(i1 %same) {
entry:
  %x = call i64 @__trefoil_global_id(i32 0)
  br i1 %same, label %all, label %first_join
; CHECK:     all:
; CHECK-NOT: some lanes
; CHECK:     %agreed = {{.*}} ; uniform
all:
  br label %first_join
first_join:
  %agreed = phi i32 [1, %all], [2, %entry]
  %differs = icmp eq i64 %x, 3
  br i1 %differs, label %some, label %second_join
; CHECK:      some:
; CHECK-NEXT: ; some lanes may be off
; CHECK:      second_join:
; CHECK-NEXT: %blended = {{.*}} ; varying
some:
  br label %second_join
second_join:
  %blended = phi i32 [1, %some], [2, %first_join]
  br label %loop
; A counter is uniform in a divergent loop, but not after it.
; CHECK: %next = {{.*}} ; uniform
; CHECK: %last = {{.*}} ; varying
loop:
  %k = phi i64 [0, %second_join], [%next, %loop]
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, %x
  br i1 %more, label %loop, label %after
after:
  %last = phi i64 [%next, %loop]
  ret void
}
