; RUN: trefoil-stage %s --cpu x86-64-v3 --from lower | FileCheck %s --implicit-check-not=vpcmp

; CHECK: vpslld $31, %ymm0, %ymm0
; CHECK-NEXT: vblendvps %ymm0, %ymm2, %ymm1, %ymm0
define <8 x float> @entry(<8 x i32> %n, <8 x float> %ifEven, <8 x float> %ifOdd) {
  %sign = shl <8 x i32> %n, splat (i32 31)
  %isEven = icmp eq <8 x i32> %sign, zeroinitializer
  %chosen = select <8 x i1> %isEven, <8 x float> %ifEven, <8 x float> %ifOdd
  ret <8 x float> %chosen
}
