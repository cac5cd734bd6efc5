; RUN: llc -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3 %s -o - | FileCheck %s

; CHECK-COUNT-8: vroundss
define <8 x half> @round_down(<8 x half> %x) {
  %whole = call <8 x half> @llvm.floor(<8 x half> %x)
  ret <8 x half> %whole
}
