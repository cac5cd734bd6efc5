; RUN: trefoil-stage %s --step link | FileCheck %s --implicit-check-not=@unused

; CHECK: define internal spir_func i32 @used()
define spir_func i32 @used() {
  ret i32 1
}

define spir_func i32 @unused() {
  ret i32 2
}

; CHECK: define spir_kernel void @kernel(
define spir_kernel void @kernel(ptr addrspace(1) %out) {
  %one = call spir_func i32 @used()
  store i32 %one, ptr addrspace(1) %out
  ret void
}
