; RUN: trefoil-stage %s --cpu x86-64-v4 --local 64 --step widen --tidy \
; RUN:   | FileCheck %s --implicit-check-not=__trefoil_lanes --implicit-check-not=gather

define void @kernel(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %n) {
  %size = call i64 @__trefoil_sub_group_size()
  %x = call i64 @__trefoil_global_id(i32 0)
  %p = getelementptr i32, ptr addrspace(1) %in, i64 %x
  %own = load i32, ptr addrspace(1) %p
; CHECK: add <4 x i32>
; CHECK: store i32
  %sum = call i32 @__trefoil_lanes_reduce(i32 %own, i32 0, i32 0)
  store i32 %sum, ptr addrspace(1) %out
; CHECK: %v = load i32
  %shared = call i32 @__trefoil_lanes_shuffle(i32 %own, i32 %n)
  %q = getelementptr i32, ptr addrspace(1) %in, i32 %shared
  %v = load i32, ptr addrspace(1) %q
  store i32 %v, ptr addrspace(1) %out
  ret void
}
