; RUN: trefoil-stage %s --cpu x86-64-v3 --step lower | FileCheck %s --implicit-check-not="fmul <64"
; RUN: trefoil-stage %s --cpu x86-64-v4 --step lower | FileCheck %s --check-prefix=ROOMY

; CHECK: fmul <16 x half>
; CHECK: fadd <16 x float>
; CHECK-COUNT-3: fmul <16 x half>
; ROOMY: fmul <64 x half>
define <64 x float> @entry(<64 x half> %x, <64 x half> %y, <64 x float> %sum) {
  %product = fmul <64 x half> %x, %y
  %wide = fpext <64 x half> %product to <64 x float>
  %next = fadd <64 x float> %sum, %wide
  ret <64 x float> %next
}
