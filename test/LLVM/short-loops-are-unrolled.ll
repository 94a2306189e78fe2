; RUN: atomic-compile %s --target sm_90 --emit ptx -o - | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

; What is left of a loop that clang has unrolled by eight.
; CHECK-LABEL:  .entry remainder
; CHECK-COUNT-7:  red.relaxed
; CHECK-NOT:      red.relaxed
define ptx_kernel void @remainder(ptr %cells, i32 %n, float %value) {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %rounds = and i32 %n, 7
  %isEmpty = icmp eq i32 %rounds, 0
  br i1 %isEmpty, label %done, label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = add i32 %thread, %k
  %cell = getelementptr float, ptr %cells, i32 %at
  atomicrmw fadd ptr %cell, float %value monotonic
  %next = add i32 %k, 1
  %again = icmp ne i32 %next, %rounds
  br i1 %again, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

; CHECK-LABEL:  .entry loads
; CHECK-COUNT-4:  ld.global
define ptx_kernel void @loads(ptr %total, ptr %values, i32 %n) {
entry:
  br label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %place = getelementptr float, ptr %values, i32 %k
  %value = load float, ptr %place
  %more = fadd float %sum, %value
  %next = add i32 %k, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  atomicrmw fadd ptr %total, float %more monotonic
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
