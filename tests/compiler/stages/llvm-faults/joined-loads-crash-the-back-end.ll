; RUN: not --crash llc -mtriple=x86_64-linux-gnu -mcpu=znver5 %s -o /dev/null 2>&1 \
; RUN:   | FileCheck %s --check-prefix=FAULT
; RUN: trefoil-stage %s --cpu znver5 --from lower | FileCheck %s

; All four loads have one address, which LLVM finds out only while it selects instructions.
; FAULT: X86 DAG->DAG Instruction Selection
; CHECK: retq
define <16 x double> @entry(ptr %base, <8 x i32> %offsets) {
  %same = shufflevector <8 x i32> %offsets, <8 x i32> poison, <8 x i32> zeroinitializer
  %a.offset = extractelement <8 x i32> %offsets, i64 0
  %a.wide = zext i32 %a.offset to i64
  %a.address = getelementptr i8, ptr %base, i64 %a.wide
  %a = load <4 x double>, ptr %a.address, align 1
  %b.offset = extractelement <8 x i32> %same, i64 4
  %b.wide = zext i32 %b.offset to i64
  %b.address = getelementptr i8, ptr %base, i64 %b.wide
  %b = load <4 x double>, ptr %b.address, align 1
  %c.offset = extractelement <8 x i32> %same, i64 2
  %c.wide = zext i32 %c.offset to i64
  %c.address = getelementptr i8, ptr %base, i64 %c.wide
  %c = load <4 x double>, ptr %c.address, align 1
  %d.offset = extractelement <8 x i32> %same, i64 1
  %d.wide = zext i32 %d.offset to i64
  %d.address = getelementptr i8, ptr %base, i64 %d.wide
  %d = load <4 x double>, ptr %d.address, align 1
  %ab = shufflevector <4 x double> %a, <4 x double> %b, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %aa = shufflevector <4 x double> %a, <4 x double> %a, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %cd = shufflevector <4 x double> %c, <4 x double> %d, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %left = shufflevector <8 x double> %ab, <8 x double> %aa, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %right = shufflevector <8 x double> %cd, <8 x double> zeroinitializer, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %all = shufflevector <16 x double> %left, <16 x double> %right, <16 x i32> <i32 0, i32 1, i32 16, i32 17, i32 4, i32 5, i32 20, i32 21, i32 8, i32 9, i32 24, i32 25, i32 12, i32 13, i32 28, i32 29>
  ret <16 x double> %all
}
