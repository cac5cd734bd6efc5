; RUN: opt -passes=instcombine -S %s | FileCheck %s

; CHECK: store i32 0
; CHECK: call {{.*}} @llvm.masked.load
define <8 x i32> @blend(ptr %p, <8 x i1> %mask, <8 x i32> %other) {
  %loaded = call <8 x i32> @llvm.masked.load(ptr %p, <8 x i1> %mask, <8 x i32> poison)
  store i32 0, ptr %p
  %blend = select <8 x i1> %mask, <8 x i32> %loaded, <8 x i32> %other
  ret <8 x i32> %blend
}
