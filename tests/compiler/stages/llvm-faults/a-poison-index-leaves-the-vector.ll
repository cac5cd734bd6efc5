; RUN: llc -mtriple=x86_64-linux-gnu -mcpu=x86-64-v2 %s -o - | FileCheck %s --check-prefix=FAULT
; RUN: trefoil-stage %s --cpu x86-64-v2 --from lower | FileCheck %s

; With an empty mask the result is poison, which is allowed. Reading any address for it is not.
; FAULT:      bsrl
; FAULT-NOT:  andl
; FAULT:      movl {{.*}}(%rsp,%r{{.*}},4)
; CHECK:      bsrl
; CHECK:      andl $31
define i32 @last_lane(<32 x i32> %values, i32 %mask) {
  %zeros = call i32 @llvm.ctlz(i32 %mask, i1 true)
  %lane = xor i32 %zeros, 31
  %value = extractelement <32 x i32> %values, i32 %lane
  ret i32 %value
}
