; RUN: atomic-compile %s --target sm_90 --emit ptx --explain -o %t.ptx 2>&1 | FileCheck %s
; RUN: FileCheck %s --check-prefix=PTX < %t.ptx
; RUN: ptxas -arch=sm_90 %t.ptx -o /dev/null

target triple = "nvptx64-nvidia-cuda"

@dynamic = external addrspace(3) global [0 x i32]
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32)

; A folded kernel must still start with the largest workgroup.
; CHECK: a large grid folds itself{{.*}}'folds'
; PTX-LABEL: .entry folds(
; PTX: .maxntid 1024
; PTX: .shared
define ptx_kernel void @folds(ptr %bins, ptr %keys) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %place = getelementptr i32, ptr %keys, i32 %thread
  %key = load i32, ptr %place
  %bin = getelementptr i32, ptr %bins, i32 %key
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  atomicrmw add ptr %bin, i32 1 monotonic
  ret void
}

; PTX-LABEL: .entry returns_before_a_barrier(
; PTX-NOT: .maxntid
; CHECK: because some threads may skip a barrier{{.*}}'returns_before_a_barrier'
define ptx_kernel void @returns_before_a_barrier(ptr %total, i32 %n) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %inside = icmp ult i32 %thread, %n
  br i1 %inside, label %work, label %done
work:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  atomicrmw add ptr %total, i32 1 monotonic
  br label %done
done:
  ret void
}

; CHECK: because the kernel has an op whose effects are not known{{.*}}'reads_its_multiprocessor'
define ptx_kernel void @reads_its_multiprocessor(ptr %total) {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.smid()
  atomicrmw add ptr %total, i32 %id monotonic
  ret void
}

; CHECK: because a thread may wait for another{{.*}}'waits'
define ptx_kernel void @waits(ptr noalias %arrived, ptr %go) {
  atomicrmw add ptr %arrived, i32 1 monotonic
  br label %spin
spin:
  %flag = load volatile i32, ptr %go
  %again = icmp eq i32 %flag, 0
  br i1 %again, label %spin, label %done
done:
  ret void
}

; CHECK: because the launch may take all of the workgroup memory{{.*}}'sized_at_launch'
define ptx_kernel void @sized_at_launch(ptr %bins) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %place = getelementptr i32, ptr addrspace(3) @dynamic, i32 %thread
  %key = load i32, ptr addrspace(3) %place
  %bin = getelementptr i32, ptr %bins, i32 %key
  atomicrmw add ptr %bin, i32 1 monotonic
  ret void
}

; CHECK: because the kernel runs in clusters{{.*}}'clustered'
define ptx_kernel void @clustered(ptr %total) "nvvm.cluster_dim"="2,1,1" {
  atomicrmw add ptr %total, i32 1 monotonic
  ret void
}
