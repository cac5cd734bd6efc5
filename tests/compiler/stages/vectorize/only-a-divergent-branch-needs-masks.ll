; RUN: trefoil-stage %s --cpu x86-64-v4 --plan width=8 --effort normal --step widen --tidy \
; RUN:   | FileCheck %s --implicit-check-not=gather --implicit-check-not=scatter

define void @kernel(ptr addrspace(1) %in, ptr addrspace(1) %out, i1 %same) {
entry:
  %x = call i64 @__trefoil_global_id(i32 0)
  %p = getelementptr float, ptr addrspace(1) %in, i64 %x
  %q = getelementptr float, ptr addrspace(1) %out, i64 %x
  br i1 %same, label %all, label %between
; CHECK: br i1 %same
; CHECK: load <8 x float>
; CHECK: store <8 x float>
all:
  %a = load float, ptr addrspace(1) %p
  store float %a, ptr addrspace(1) %q
  br label %between
between:
  %differs = icmp ne i64 %x, 5
  br i1 %differs, label %some, label %done
; CHECK: @llvm.masked.load.v8f32
; CHECK: @llvm.masked.store.v8f32
some:
  %b = load float, ptr addrspace(1) %q
  store float %b, ptr addrspace(1) %p
  br label %done
done:
  ret void
}
