; RUN: atomic-compile %s --target intel-xe-hpc -O0 --emit spirv -o %t.spv
; RUN: spirv-dis %t.spv | FileCheck %s
; The IR that comes out says the same to a stock back end.
; RUN: atomic-compile %s --target intel-xe-hpc -O0 --emit llvm -o - | llc -O0 -filetype=obj -o %t.spv
; RUN: spirv-dis %t.spv | FileCheck %s
; The Khronos translator keeps system scope only in a built-in.
; RUN: atomic-compile %s --target intel-xe-hpc -O0 --emit llvm -o - | FileCheck %s --check-prefix=IR
; IR: atomicrmw add {{.*}} syncscope("device") monotonic
; IR-NEXT: __spirv_AtomicAnd{{.*}}%p, i32 0, i32 0, i32 %v)

target triple = "spirv64-unknown-unknown"

declare spir_func void @_Z9mem_fencej(i32)

; Scopes: 0 system, 1 device, 2 workgroup, 3 subgroup. Semantics: 768 for the two
; memories, plus 2 acquire, 4 release, 8 both or 16 seq_cst. A barrier names the
; memory that the atomic is not on: 256 workgroup, 512 global.
; CHECK: %[[ZERO:[0-9a-z_]+]] = OpConstantNull %uint
define spir_kernel void @k(ptr addrspace(1) %p, ptr addrspace(3) %q, i32 %v) {
  ; CHECK: OpAtomicIAdd %uint %p %uint_1 %[[ZERO]] %v
  atomicrmw add ptr addrspace(1) %p, i32 %v syncscope("device") monotonic
  ; CHECK-NEXT: OpAtomicAnd %uint %p %[[ZERO]] %[[ZERO]] %v
  atomicrmw and ptr addrspace(1) %p, i32 %v monotonic
  ; CHECK-NEXT: OpMemoryBarrier %uint_2 %uint_516
  ; CHECK-NEXT: OpAtomicUMax %uint %q %uint_2 %uint_776 %v
  ; CHECK-NEXT: OpMemoryBarrier %uint_2 %uint_514
  atomicrmw umax ptr addrspace(3) %q, i32 %v syncscope("workgroup") acq_rel
  ; CHECK-NEXT: OpMemoryBarrier %[[ZERO]] %uint_260
  ; CHECK-NEXT: OpAtomicExchange %uint %p %[[ZERO]] %uint_784 %v
  ; CHECK-NEXT: OpMemoryBarrier %[[ZERO]] %uint_258
  atomicrmw xchg ptr addrspace(1) %p, i32 %v seq_cst
  ; CHECK-NEXT: OpAtomicLoad %uint %p %uint_3 %uint_770
  ; CHECK-NEXT: OpMemoryBarrier %uint_3 %uint_258
  load atomic i32, ptr addrspace(1) %p syncscope("subgroup") acquire, align 4
  ; CHECK-NEXT: OpAtomicLoad %uint %p %uint_1 %[[ZERO]]
  load atomic i32, ptr addrspace(1) %p syncscope("agent") unordered, align 4
  ; CHECK-NEXT: OpMemoryBarrier %uint_1 %uint_260
  ; CHECK-NEXT: OpAtomicStore %p %uint_1 %uint_772 %v
  store atomic i32 %v, ptr addrspace(1) %p syncscope("device") release, align 4
  ; CHECK-NEXT: OpMemoryBarrier %uint_1 %uint_260
  ; CHECK-NEXT: OpAtomicCompareExchange %uint %p %uint_1 %uint_776 %uint_770 %v %uint_7
  cmpxchg ptr addrspace(1) %p, i32 7, i32 %v syncscope("device") release acquire
  ; CHECK: OpMemoryBarrier %uint_2 %uint_772
  fence syncscope("workgroup") release
  ; CHECK-NEXT: OpMemoryBarrier %uint_2 %uint_776
  call spir_func void @_Z9mem_fencej(i32 2)
  ret void
}
