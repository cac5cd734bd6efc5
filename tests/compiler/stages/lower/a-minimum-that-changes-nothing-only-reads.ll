; RUN: trefoil-stage %s --cpu x86-64-v3 --step lower | FileCheck %s

; CHECK:      %[[SEEN:.*]] = load atomic volatile i32
; CHECK-NEXT: icmp ult i32 %x, %[[SEEN]]
; CHECK:      br i1
; CHECK:      atomicrmw umin
; CHECK:      phi i32 [ %[[SEEN]],
; CHECK-NEXT: atomicrmw max {{.*}} seq_cst
define void @kernel(ptr addrspace(1) %least, ptr addrspace(1) %most, i32 %x) {
  %old = atomicrmw umin ptr addrspace(1) %least, i32 %x monotonic
  %ordered = atomicrmw max ptr addrspace(1) %most, i32 %old seq_cst
  ret void
}
