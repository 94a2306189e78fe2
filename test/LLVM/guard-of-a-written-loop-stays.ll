; RUN: atomic-compile %s --target sm_90 --emit llvm --explain -o %t.ll 2>&1 | FileCheck %s --check-prefix=REMARK
; RUN: FileCheck %s < %t.ll

; Most threads of such a minimum end at a plain load, which the nearest cache serves.

target triple = "nvptx64-nvidia-cuda"

; REMARK: update i32
; CHECK-LABEL: @least
; CHECK:         load {{i32|float}}, ptr %cell, align 4
; CHECK-NOT:     asm
; CHECK:         fcmp olt
; CHECK:         br i1
; CHECK:         atom.relaxed
define ptx_kernel void @least(ptr %cell, float %value) {
entry:
  %first = load i32, ptr %cell
  %bits = bitcast float %value to i32
  br label %test
test:
  %guess = phi i32 [ %first, %entry ], [ %seen, %try ]
  %held = bitcast i32 %guess to float
  %isLess = fcmp olt float %value, %held
  br i1 %isLess, label %try, label %done
try:
  %pair = cmpxchg ptr %cell, i32 %guess, i32 %bits monotonic monotonic
  %seen = extractvalue { i32, i1 } %pair, 0
  %won = extractvalue { i32, i1 } %pair, 1
  br i1 %won, label %done, label %test
done:
  ret void
}
