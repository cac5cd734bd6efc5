; RUN: trefoil-stage %s --cpu x86-64-v4 --plan width=8 --step widen --tidy \
; RUN:   | FileCheck %s --implicit-check-not=phi --implicit-check-not=atomicrmw

; CHECK: atomicrmw add ptr addrspace(1) %out
define void @kernel(ptr addrspace(1) %out) {
  %x = call i64 @__trefoil_global_id(i32 0)
  %i = trunc i64 %x to i32
  %old = atomicrmw add ptr addrspace(1) %out, i32 %i monotonic
  ret void
}
