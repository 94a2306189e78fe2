; RUN: atomic-compile %s --target intel-xe-hpc --emit spirv -o %t.spv
; RUN: spirv-dis %t.spv | FileCheck %s

target triple = "spirv64-unknown-unknown"

; Left to itself, LLVM 22 steps by the size of the pair that cmpxchg gives.
; CHECK: OpInBoundsPtrAccessChain %_ptr_CrossWorkgroup__ptr_CrossWorkgroup_{{[a-z]+}} %cells %i
; CHECK: OpAtomicCompareExchange %ulong
define spir_kernel void @k(ptr addrspace(1) %cells, i64 %i, ptr addrspace(1) %new) {
  %cell = getelementptr inbounds ptr addrspace(1), ptr addrspace(1) %cells, i64 %i
  cmpxchg ptr addrspace(1) %cell, ptr addrspace(1) null, ptr addrspace(1) %new syncscope("device") monotonic monotonic
  ret void
}
