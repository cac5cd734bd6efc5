; RUN: trefoil-stage %s --cpu x86-64-v3 --step lower | FileCheck %s

; CHECK: %first = add <8 x i32> {{%b, %c|%c, %b}}
; CHECK: %second = add <8 x i32> %first, %late
define <8 x i32> @entry(<8 x i32> %a, <8 x i32> %b, <8 x i32> %c) {
  %square = mul <8 x i32> %a, %a
  %late = xor <8 x i32> %square, %a
  %first = add nsw <8 x i32> %late, %b
  %second = add nsw <8 x i32> %first, %c
  ret <8 x i32> %second
}
