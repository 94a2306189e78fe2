; RUN: atomic-compile %s --target sm_90 --emit ptx -o %t.ptx
; RUN: FileCheck %s --implicit-check-not=activemask < %t.ptx
; RUN: ptxas -arch=sm_90 %t.ptx -o %t.cubin
; RUN: atomic-compile %s --target sm_60 --emit ptx -o - | FileCheck %s --check-prefix=OLD

target triple = "nvptx64-nvidia-cuda"

; CHECK: st.mmio.relaxed.sys.global
; CHECK-COUNT-2: ld.mmio.relaxed.sys.global
; OLD: st.volatile.global
; OLD-COUNT-2: ld.volatile.global
define ptx_kernel void @ring(ptr addrspace(1) %bell, ptr addrspace(1) %out) {
  store atomic volatile i32 1, ptr addrspace(1) %bell monotonic, align 4
  %unused = load atomic volatile i32, ptr addrspace(1) %bell monotonic, align 4
  %answer = load atomic volatile i32, ptr addrspace(1) %bell monotonic, align 4
  store i32 %answer, ptr addrspace(1) %out
  ret void
}

; CHECK: .entry count
; CHECK-COUNT-2: red.relaxed.gpu.global.add.u32
define ptx_kernel void @count(ptr addrspace(1) %cell) {
  atomicrmw volatile add ptr addrspace(1) %cell, i32 1 syncscope("device") monotonic
  atomicrmw volatile add ptr addrspace(1) %cell, i32 1 syncscope("device") monotonic
  ret void
}
