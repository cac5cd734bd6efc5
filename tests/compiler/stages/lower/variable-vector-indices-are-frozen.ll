; RUN: trefoil-stage %s --cpu x86-64-v3 --step lower | FileCheck %s

; CHECK:      [[FROM:%.*]] = freeze i32 %from
; CHECK-NEXT: %value = extractelement <8 x i32> %values, i32 [[FROM]]
; CHECK-NEXT: [[TO:%.*]] = freeze i32 %to
; CHECK-NEXT: %moved = insertelement <8 x i32> %values, i32 %value, i32 [[TO]]
; CHECK-NEXT: insertelement <8 x i32> %moved, i32 %value, i32 3
define <8 x i32> @entry(<8 x i32> %values, i32 %from, i32 %to) {
  %value = extractelement <8 x i32> %values, i32 %from
  %moved = insertelement <8 x i32> %values, i32 %value, i32 %to
  %fixed = insertelement <8 x i32> %moved, i32 %value, i32 3
  ret <8 x i32> %fixed
}
