; RUN: trefoil-stage %s --cpu x86-64-v4 --step lower | FileCheck %s

; CHECK:      [[BITS:%.*]] = call i16 asm "", "=k,0"
; CHECK-NEXT: [[COPY:%.*]] = bitcast i16 [[BITS]] to <16 x i1>
; CHECK-NEXT: %narrow = call {{.*}} %in, <16 x i1> [[COPY]],
; CHECK:      select <16 x i1> %mask
define <16 x i32> @entry(ptr %in, <16 x i1> %mask, <16 x i32> %other) {
  %narrow = call <16 x i16> @llvm.masked.load.v16i16.p0(ptr align 1 %in, <16 x i1> %mask, <16 x i16> zeroinitializer)
  %wide = zext <16 x i16> %narrow to <16 x i32>
  %blend = select <16 x i1> %mask, <16 x i32> %wide, <16 x i32> %other
  ret <16 x i32> %blend
}
