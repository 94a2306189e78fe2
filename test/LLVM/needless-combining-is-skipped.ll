; RUN: atomic-compile %s --target sm_90 --emit ptx --reassociate --assume-disjoint --explain -o %t.ptx 2>&1 | FileCheck %s
; RUN: not grep -E 'shfl|vote|match|\.shared' %t.ptx

target triple = "nvptx64-nvidia-cuda"

; CHECK: because one lane runs it
define ptx_kernel void @leader(ptr %total, float %value) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %first = icmp eq i32 %thread, 0
  br i1 %first, label %add, label %done
add:
  atomicrmw fadd ptr %total, float %value monotonic
  br label %done
done:
  ret void
}

; CHECK: because no two lanes share an address
define ptx_kernel void @strided(ptr %cells, i32 %n) {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %threads = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  br label %loop
loop:
  %i = phi i32 [ %thread, %entry ], [ %next, %loop ]
  %cell = getelementptr i32, ptr %cells, i32 %i
  atomicrmw add ptr %cell, i32 %i monotonic
  %next = add i32 %i, %threads
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}
