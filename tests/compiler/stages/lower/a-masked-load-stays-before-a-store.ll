; RUN: trefoil-stage %s --cpu x86-64-v4 --step clean-up | FileCheck %s
; RUN: trefoil-stage %s --cpu x86-64-v4 --from clean-up --to lower \
; RUN:   | FileCheck %s --implicit-check-not=freeze

; CHECK: @llvm.masked.load
; CHECK: store i32 0
; CHECK: select
define <8 x i32> @entry(ptr %p, <8 x i1> %mask, <8 x i32> %other) {
  %loaded = call <8 x i32> @llvm.masked.load(ptr %p, <8 x i1> %mask, <8 x i32> poison)
  store i32 0, ptr %p
  %blend = select <8 x i1> %mask, <8 x i32> %loaded, <8 x i32> %other
  ret <8 x i32> %blend
}
