; RUN: atomic-compile %s --target level-zero --emit llvm -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: llvm-as-15 %t.ll -o /dev/null
; RUN: llvm-as-19 %t.ll -o /dev/null
; RUN: llvm-as %t.ll -o /dev/null
; RUN: atomic-compile %s --target level-zero -o %t.bc 2>&1 | FileCheck %s --check-prefix=TEXT

; The markers have sizes, so the LLVM that wrote this is older than 22.
; CHECK: @text = {{.*}} c"splat (i8 1) \22getelementptr nuw "
; CHECK: call void @llvm.lifetime.start.p0(i64 -1, ptr %own)
; CHECK: add <2 x i32> %pair, <i32 1, i32 1>
; TEXT: warning: LLVM 15 cannot read the bitcode of LLVM 22, so the output is text

target triple = "spir64"

@text = addrspace(2) constant [32 x i8] c"splat (i8 1) \22getelementptr nuw "

define spir_kernel void @k(ptr addrspace(1) nocapture %cell, <2 x i32> %pair) {
  %own = alloca <2 x i32>
  call void @llvm.lifetime.start.p0(i64 8, ptr %own)
  %next = getelementptr inbounds nuw i32, ptr addrspace(1) %cell, i64 1
  %old = atomicrmw add ptr addrspace(1) %next, i32 1 monotonic
  %more = add <2 x i32> %pair, <i32 1, i32 1>
  store volatile <2 x i32> %more, ptr %own
  call void @llvm.lifetime.end.p0(i64 8, ptr %own)
  ret void
}

declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)
