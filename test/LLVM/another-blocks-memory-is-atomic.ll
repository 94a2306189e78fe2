; RUN: atomic-compile %s --target sm_90 -O0 --emit ptx -o %t.ptx
; RUN: FileCheck %s < %t.ptx
; RUN: ptxas -arch=sm_90 %t.ptx -o %t.cubin

target triple = "nvptx64-nvidia-cuda"

@part = internal addrspace(3) global [64 x i32] undef

; Only a pointer that is tested to be private takes the plain path.
; CHECK-LABEL: .entry generic
; CHECK-DAG: isspacep.local
; CHECK-DAG: red.relaxed.cluster.add.u32
define ptx_kernel void @generic(i32 %rank) {
  %theirs = call ptr @llvm.nvvm.mapa(ptr addrspacecast (ptr addrspace(3) @part to ptr), i32 %rank)
  atomicrmw add ptr %theirs, i32 1 syncscope("cluster") monotonic
  ret void
}

; CHECK-LABEL: .entry named
; CHECK-NOT: isspacep
; CHECK: fence.acq_rel.cluster
; CHECK: atom.relaxed.cluster.add.u32
define ptx_kernel void @named(i32 %rank) {
  %theirs = call ptr addrspace(7) @llvm.nvvm.mapa.shared.cluster(ptr addrspace(3) @part, i32 %rank)
  fence syncscope("cluster") release
  atomicrmw add ptr addrspace(7) %theirs, i32 1 syncscope("cluster") monotonic
  ret void
}
