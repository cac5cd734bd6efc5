; RUN: trefoil-stage %s --cpu x86-64-v3 --step flatten | FileCheck %s

; CHECK: %product = mul i32 %n, 1103515245
; CHECK: store i32 %product, ptr addrspace(1) %out, align 1{{$}}
define void @kernel(ptr addrspace(1) %out, i32 %n) {
  %product = mul nsw i32 %n, 1103515245
  store i32 %product, ptr addrspace(1) %out, align 16
  ret void
}
