; RUN: trefoil-stage %s --cpu x86-64-v3 --step lower | FileCheck %s
; RUN: trefoil-stage %s --cpu x86-64-v4 --step lower | FileCheck %s --check-prefix=AVX512

; CHECK:      [[LANES:%.*]] = sext <8 x i1> %less to <8 x i32>
; CHECK:      later:
; CHECK-NEXT: icmp slt <8 x i32> [[LANES]], zeroinitializer
; AVX512:     select <8 x i1> %less
define <8 x float> @entry(<8 x float> %a, <8 x float> %b) {
  %less = fcmp olt <8 x float> %a, %b
  br label %later
later:
  %least = select <8 x i1> %less, <8 x float> %a, <8 x float> %b
  ret <8 x float> %least
}
