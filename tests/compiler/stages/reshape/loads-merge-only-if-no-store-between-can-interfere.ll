; RUN: trefoil-stage %s --cpu x86-64-v3 --plan width=8 --step merge-accesses | FileCheck %s
; RUN: trefoil-stage %s --cpu x86-64-v3 --plan width=8 --step merge-accesses --overlap \
; RUN:   | FileCheck %s --check-prefix=OVERLAP

; CHECK:           load <2 x float>
; OVERLAP-COUNT-2: load float
define void @kernel(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = call i64 @__trefoil_global_id(i32 0)
  %first = mul i64 %x, 100
  %p = getelementptr float, ptr addrspace(1) %in, i64 %first
  %a = load float, ptr addrspace(1) %p
  store float %a, ptr addrspace(1) %out
  %q = getelementptr float, ptr addrspace(1) %p, i64 1
  %b = load float, ptr addrspace(1) %q
  store float %b, ptr addrspace(1) %out
  ret void
}
