; RUN: trefoil-stage %s --cpu x86-64-v3 --step lower | FileCheck %s --implicit-check-not="load <2"

; CHECK: [[ADDRESS:%.*]] = getelementptr float, ptr %p, i32 1
; CHECK: load float, ptr [[ADDRESS]]
; CHECK: store i32 0, ptr %p
define <8 x float> @entry(ptr %p) {
  %pair = load <2 x float>, ptr %p
  store i32 0, ptr %p
  %all = shufflevector <2 x float> %pair, <2 x float> poison, <8 x i32> splat (i32 1)
  ret <8 x float> %all
}
