; RUN: opt -load-pass-plugin=%lib/GPUAtomicLLVMPlugin.so -passes=gpuatomic %s -S | FileCheck %s
; RUN: sed s/+ptx62/+ptx60/ %s | opt -load-pass-plugin=%lib/GPUAtomicLLVMPlugin.so -passes=gpuatomic -S \
; RUN:   | FileCheck %s --check-prefix=OLD --implicit-check-not=activemask

; CHECK: activemask
; OLD: red.relaxed

target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @k(ptr %cell, i64 %v) "target-cpu"="sm_70" "target-features"="+ptx62" {
  %old = atomicrmw add ptr %cell, i64 %v syncscope("device") monotonic
  ret void
}
