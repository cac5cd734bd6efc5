; RUN: trefoil-stage %s --cpu x86-64-v3 --step flatten --kernel walk \
; RUN:   | FileCheck %s --check-prefix=WALK
; RUN: trefoil-stage %s --cpu x86-64-v3 --step flatten --kernel query \
; RUN:   | FileCheck %s --check-prefix=QUERY
; RUN: trefoil-stage %s --cpu x86-64-v3 --step flatten --kernel choice \
; RUN:   | FileCheck %s --check-prefix=CHOICE

declare i32 @__trefoil_space_of(ptr addrspace(4)) memory(none)

; WALK: load volatile i1, ptr addrspace(1)
; WALK: atomicrmw add ptr addrspace(1)
define void @walk(ptr addrspace(1) %in) {
entry:
  %global = addrspacecast ptr addrspace(1) %in to ptr addrspace(4)
  br label %loop
loop:
  %p = phi ptr addrspace(4) [%global, %entry], [%next, %loop]
  %again = load volatile i1, ptr addrspace(4) %p
  %old = atomicrmw add ptr addrspace(4) %p, i32 1 monotonic
  %next = getelementptr i32, ptr addrspace(4) %p, i64 1
  br i1 %again, label %loop, label %done
done:
  ret void
}

; The answer is a constant, which frees the variable.
; QUERY-NOT: alloca
; QUERY:     store i32 0,
define void @query(ptr addrspace(1) %out, i1 %odd) {
  %array = alloca [8 x i32]
  %private = addrspacecast ptr %array to ptr addrspace(4)
  %p = select i1 %odd, ptr addrspace(4) %private, ptr addrspace(4) null
  %space = call i32 @__trefoil_space_of(ptr addrspace(4) %p)
  store i32 %space, ptr addrspace(1) %out
  ret void
}

; A choice between two spaces stays generic, and is tested at run time.
; CHOICE:     @__trefoil_scratch_bound
; CHOICE-NOT: @__trefoil_space_of
; CHOICE:     store i32 {{.*}}, ptr addrspace(4) %p
define void @choice(ptr addrspace(1) %in, i1 %odd) {
  %array = alloca [8 x i32]
  %private = addrspacecast ptr %array to ptr addrspace(4)
  %global = addrspacecast ptr addrspace(1) %in to ptr addrspace(4)
  %p = select i1 %odd, ptr addrspace(4) %private, ptr addrspace(4) %global
  %space = call i32 @__trefoil_space_of(ptr addrspace(4) %p)
  store i32 %space, ptr addrspace(4) %p
  ret void
}
