; RUN: atomic-compile %s --target intel-xe-hpc --emit llvm --explain -o - 2> %t.log | FileCheck %s
; RUN: FileCheck %s --check-prefix=REMARK < %t.log
; RUN: atomic-compile %s --target intel-xe-hpc --emit llvm -O0 -o - | not grep GroupNonUniform

target triple = "spirv64-unknown-unknown"

declare spir_func i64 @_Z13get_global_idj(i32)
declare spir_func void @_Z7barrierj(i32)

; CHECK: define internal spir_func i32 @count({{.*}}) #[[CONVERGENT:[0-9]+]]
; CHECK: __spirv_GroupNonUniformBallot
; CHECK: atomicrmw add
define internal spir_func i32 @count(ptr addrspace(4) %cell) {
  ; REMARK: .ll:[[@LINE+1]]:3: remark: addi i32, global: native add.{{.*}}a subgroup combines first
  %old = atomicrmw add ptr addrspace(4) %cell, i32 1 syncscope("device") monotonic
  ret i32 %old
}

; CHECK: define spir_kernel void @shared({{.*}}) #[[CONVERGENT]]
define spir_kernel void @shared(ptr addrspace(1) %cell, ptr addrspace(1) %out) {
  %generic = addrspacecast ptr addrspace(1) %cell to ptr addrspace(4)
  %ticket = call spir_func i32 @count(ptr addrspace(4) %generic)
  store i32 %ticket, ptr addrspace(1) %out
  ; With a barrier of its own the kernel draws no ticket, and keeps its helper.
  call spir_func void @_Z7barrierj(i32 1)
  ret void
}

; CHECK-LABEL: @apart(
; CHECK-NOT: GroupNonUniform
; CHECK: ret void
define spir_kernel void @apart(ptr addrspace(1) %cells) {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %cell = getelementptr i32, ptr addrspace(1) %cells, i64 %i
  ; REMARK-NOT: combines first
  atomicrmw add ptr addrspace(1) %cell, i32 1 syncscope("device") monotonic
  ret void
}

; CHECK: attributes #[[CONVERGENT]] = { convergent }
