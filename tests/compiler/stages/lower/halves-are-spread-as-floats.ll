; RUN: trefoil-stage %s --cpu x86-64-v3 --from lower | FileCheck %s --implicit-check-not=vpbroadcastw

; CHECK: vcvtph2ps (%rdi), %xmm
; CHECK: vbroadcastss
define <8 x half> @entry(ptr %p, <8 x half> %x, <8 x half> %y) {
  %factors = load <4 x half>, ptr %p
  %first = shufflevector <4 x half> %factors, <4 x half> poison, <8 x i32> zeroinitializer
  %last = shufflevector <4 x half> %factors, <4 x half> poison, <8 x i32> splat (i32 3)
  %a = fmul <8 x half> %first, %x
  %b = fdiv <8 x half> %y, %last
  %sum = fadd <8 x half> %a, %b
  ret <8 x half> %sum
}
