; RUN: opt -passes=fix-irreducible -S %s | FileCheck %s

; The way from %b to %a stays, but no phi gives %x its 5 on that way.
; CHECK:      a: {{.*}} preds = {{.*}}%b
; CHECK-NEXT: store i32 %x.moved
define void @two_entries(i1 %start, i1 %next, ptr %out) {
entry:
  br i1 %start, label %a, label %b
a:
  %x = phi i32 [1, %entry], [3, %a], [5, %b]
  store i32 %x, ptr %out
  br i1 %next, label %a, label %b
b:
  br i1 %next, label %a, label %b
}
