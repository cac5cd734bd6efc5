; RUN: trefoil-stage %s --cpu x86-64-v4 --step plan --plan width=16 --print shapes \
; RUN:   | FileCheck %s --check-prefixes=CHECK,SMALL
; RUN: trefoil-stage %s --cpu x86-64-v4 --step plan --plan width=16 --print shapes \
; RUN:   --large-buffers | FileCheck %s --check-prefixes=CHECK,LARGE

; CHECK: %p = {{.*}} ; strided by 4
; SMALL: %v = {{.*}} ; access: span{{$}}
; In a buffer of many gigabytes, lanes could lie on both sides of the wrap-around.
; LARGE: %v = {{.*}} ; access: span, tested
define void @kernel(ptr addrspace(1) %in, i32 %n) {
  %x = call i64 @__trefoil_global_id(i32 0)
  %i = trunc i64 %x to i32
  %shifted = add i32 %i, %n
  %wide = sext i32 %shifted to i64
  %p = getelementptr float, ptr addrspace(1) %in, i64 %wide
  %v = load float, ptr addrspace(1) %p
  ret void
}
