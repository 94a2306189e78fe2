; RUN: opt -load-pass-plugin=%lib/GPUAtomicLLVMPlugin.so -passes=gpuatomic %s -S | FileCheck %s
; RUN: env GPUATOMIC_FLAGS="--atomics none --require-native" \
; RUN:   not opt -load-pass-plugin=%lib/GPUAtomicLLVMPlugin.so -passes=gpuatomic %s -S 2>&1 \
; RUN:   | FileCheck %s --check-prefix=FLAGS

; CHECK: red.relaxed.gpu.global.add.noftz.bf16
; FLAGS: error: addf on bf16 needs a loop

target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @k(ptr %cell, bfloat %v) "target-cpu"="sm_90" {
  %old = atomicrmw fadd ptr %cell, bfloat %v syncscope("device") monotonic
  ret void
}
