; RUN: trefoil-stage %s --cpu x86-64-v3 --plan width=8 --local 64 --step split-regions \
; RUN:   | FileCheck %s --implicit-check-not=__trefoil_barrier

; %own for each lane, and %shared for the gang, with padding. %p is computed again.
; CHECK: ; gang frame: 64 bytes
; The next region, and %fixed.
; CHECK: ; group state: 8 bytes
; CHECK: ; regions: 2, with a place for each group
define void @kernel(ptr addrspace(1) %in, i32 %n) {
  %x = call i64 @__trefoil_global_id(i32 0)
  %p = getelementptr i32, ptr addrspace(1) %in, i64 %x
  %own = load i32, ptr addrspace(1) %p
  %shared = load i32, ptr addrspace(1) %in
  %fixed = sdiv i32 1000, %n
  call void @__trefoil_barrier()
  %part = add i32 %own, %shared
  %sum = add i32 %part, %fixed
  store i32 %sum, ptr addrspace(1) %p
  ret void
}
