; RUN: llc -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3 %s -o - | FileCheck %s

; CHECK: vpackssdw
define <8 x float> @either(<8 x float> %a, <8 x float> %b, i1 %which, ptr %flag) {
entry:
  %less = fcmp olt <8 x float> %a, %b
  br i1 %which, label %other, label %join
other:
  store volatile i32 0, ptr %flag
  %more = fcmp ogt <8 x float> %a, zeroinitializer
  br label %join
join:
  %mask = phi <8 x i1> [%less, %entry], [%more, %other]
  %blend = select <8 x i1> %mask, <8 x float> %a, <8 x float> %b
  ret <8 x float> %blend
}
