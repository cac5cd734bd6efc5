; RUN: llc -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3 %s -o - | FileCheck %s

; CHECK-COUNT-8: vcvttss2si
define <8 x i32> @truncate(<8 x float> %x) {
  %whole = call <8 x i32> @llvm.fptosi.sat(<8 x float> %x)
  ret <8 x i32> %whole
}
