; RUN: trefoil-stage %s --cpu x86-64-v4 --plan width=8 --step place-memory \
; RUN:   | FileCheck %s --implicit-check-not=alloca
; RUN: trefoil-stage %s --cpu x86-64-v4 --plan width=8 --step widen --tidy \
; RUN:   | FileCheck %s --check-prefix=WIDE --implicit-check-not=scatter

; CHECK: ; gang frame: 6400 bytes
; CHECK: call ptr @__trefoil_gang_frame()
; An index on which the lanes agree is one vector access.
; WIDE:  store <8 x i64>
define void @kernel(i32 %n) {
  %table = alloca [100 x i64]
  %x = call i64 @__trefoil_global_id(i32 0)
  %p = getelementptr i64, ptr %table, i32 %n
  store i64 %x, ptr %p
  ret void
}
