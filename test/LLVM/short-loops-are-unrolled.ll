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

; CHECK-LABEL:  .entry enough
; CHECK-COUNT-8:  ld.global
; CHECK-NOT:      ld.global
define ptx_kernel void @enough(ptr %total, ptr %values, i32 %n) {
entry:
  br label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s0 = phi float [ 0.0, %entry ], [ %s8, %loop ]
  %place = getelementptr float, ptr %values, i32 %k
  %p0 = getelementptr float, ptr %place, i32 0
  %v0 = load float, ptr %p0
  %s1 = fadd float %s0, %v0
  %p1 = getelementptr float, ptr %place, i32 100
  %v1 = load float, ptr %p1
  %s2 = fadd float %s1, %v1
  %p2 = getelementptr float, ptr %place, i32 200
  %v2 = load float, ptr %p2
  %s3 = fadd float %s2, %v2
  %p3 = getelementptr float, ptr %place, i32 300
  %v3 = load float, ptr %p3
  %s4 = fadd float %s3, %v3
  %p4 = getelementptr float, ptr %place, i32 400
  %v4 = load float, ptr %p4
  %s5 = fadd float %s4, %v4
  %p5 = getelementptr float, ptr %place, i32 500
  %v5 = load float, ptr %p5
  %s6 = fadd float %s5, %v5
  %p6 = getelementptr float, ptr %place, i32 600
  %v6 = load float, ptr %p6
  %s7 = fadd float %s6, %v6
  %p7 = getelementptr float, ptr %place, i32 700
  %v7 = load float, ptr %p7
  %s8 = fadd float %s7, %v7
  %next = add i32 %k, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  atomicrmw fadd ptr %total, float %s8 monotonic
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
