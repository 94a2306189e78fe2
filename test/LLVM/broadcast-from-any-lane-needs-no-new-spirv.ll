; RUN: atomic-compile %s --target intel-xe-lp --emit spirv -o - | spirv-dis | FileCheck %s

; CHECK: Version: 1.3
; CHECK: OpGroupNonUniformShuffle

target triple = "spir64"

declare spir_func i32 @_Z32__spirv_GroupNonUniformBroadcastjij(i32, i32, i32)

define spir_kernel void @k(ptr addrspace(1) %out, i32 %value, i32 %lane) {
  %r = call spir_func i32 @_Z32__spirv_GroupNonUniformBroadcastjij(i32 3, i32 %value, i32 %lane)
  store i32 %r, ptr addrspace(1) %out
  ret void
}
