; RUN: llc -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3 %s -o - | FileCheck %s

; CHECK-COUNT-8: callq ldexpf
define <8 x float> @scale(<8 x float> %x, <8 x i32> %power) {
  %scaled = call <8 x float> @llvm.ldexp(<8 x float> %x, <8 x i32> %power)
  ret <8 x float> %scaled
}
