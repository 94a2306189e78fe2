; Thread i adds 1 to element i mod n of an array of 8- or 16-bit elements. llc
; writes atomics of those widths, which Level Zero forbids.
;
;   atomic-run examples/llvm/neighbours.spir.ll --kernel neighbours_i8 --grid 5 --block 204 \
;     --arg 15xi8=0 --arg i64=15 --print 0

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

declare spir_func i64 @_Z13get_global_idj(i32)

define spir_kernel void @neighbours_i8(ptr addrspace(1) %counts, i64 %n) {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %index = urem i64 %i, %n
  %cell = getelementptr inbounds i8, ptr addrspace(1) %counts, i64 %index
  %old = atomicrmw add ptr addrspace(1) %cell, i8 1 syncscope("device") monotonic, align 1
  ret void
}

define spir_kernel void @neighbours_i16(ptr addrspace(1) %counts, i64 %n) {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %index = urem i64 %i, %n
  %cell = getelementptr inbounds i16, ptr addrspace(1) %counts, i64 %index
  %old = atomicrmw add ptr addrspace(1) %cell, i16 1 syncscope("device") monotonic, align 2
  ret void
}

define spir_kernel void @neighbours_f16(ptr addrspace(1) %counts, i64 %n) {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %index = urem i64 %i, %n
  %cell = getelementptr inbounds half, ptr addrspace(1) %counts, i64 %index
  %old = atomicrmw fadd ptr addrspace(1) %cell, half 1.0 syncscope("device") monotonic, align 2
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
