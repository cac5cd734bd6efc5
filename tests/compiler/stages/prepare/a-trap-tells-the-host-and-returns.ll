; RUN: trefoil-stage %s --cpu x86-64-v3 --step end-at-traps \
; RUN:   | FileCheck %s --implicit-check-not=llvm.trap --implicit-check-not=unreachable

; CHECK:      store i32 1
; CHECK:      call void @trefoil.trap(
; CHECK-NEXT: ret void
define void @kernel(ptr addrspace(1) %out) {
  store i32 1, ptr addrspace(1) %out
  call void @llvm.trap()
  unreachable
}
