; RUN: trefoil-stage %s --cpu x86-64-v4 --step plan --plan width=16 --local 256 --print shapes \
; RUN:   | FileCheck %s

define void @kernel() {
  %id = call i64 @__trefoil_local_id(i32 0)
; A gang starts at a multiple of its width.
; CHECK: %row = {{.*}} ; uniform
  %row = lshr i64 %id, 4
; CHECK: %quarter = {{.*}} ; computed
  %quarter = lshr i64 %id, 2
; CHECK: %column = {{.*}} ; strided by 1
  %column = and i64 %id, 31
; CHECK: %round = {{.*}} ; uniform
  %round = icmp ult i64 %id, 64
; CHECK: %odd = {{.*}} ; computed
  %odd = icmp ult i64 %id, 40
; CHECK: %clamped = {{.*}} ; likely by 1
  %clamped = call i64 @llvm.umin.i64(i64 %id, i64 99)
  ret void
}
