; RUN: atomic-compile %s --target sm_70 -O0 --emit ptx -o %t.ptx
; RUN: FileCheck %s < %t.ptx
; RUN: ptxas -arch sm_70 %t.ptx -o /dev/null
; An acquire load ends llc for sm_60.
; RUN: atomic-compile %s --target sm_60 --emit ptx -o %t.ptx
; RUN: ptxas -arch sm_60 %t.ptx -o /dev/null

target triple = "nvptx64-nvidia-cuda"

@shared = internal addrspace(3) global i32 undef

define ptx_kernel void @k(ptr %p, i32 %v) {
  ; A kernel's pointer is global, and an unused result makes a reduction.
  ; CHECK: red.relaxed.gpu.global.add.u32
  atomicrmw add ptr %p, i32 %v syncscope("device") monotonic
  ; CHECK: atom.acq_rel.cta.shared.max.u32
  atomicrmw umax ptr addrspacecast (ptr addrspace(3) @shared to ptr), i32 %v syncscope("block") acq_rel
  ; CHECK: fence.sc.sys
  ; CHECK: atom.acq_rel.sys.global.inc.u32
  atomicrmw uinc_wrap ptr %p, i32 %v seq_cst
  ; CHECK: ld.acquire.gpu.global.b32
  load atomic i32, ptr %p syncscope("cluster") acquire, align 4
  ; CHECK: red.relaxed.cta.global.add.f32
  call float @llvm.nvvm.atomic.add.gen.f.cta.f32.p0(ptr %p, float 1.0)
  ; CHECK: atom.relaxed.sys.global.cas.b32
  call i32 @llvm.nvvm.atomic.cas.gen.i.sys.i32.p0(ptr %p, i32 1, i32 %v)
  ; CHECK: red.relaxed.cta.global.dec.u32
  call i32 @llvm.nvvm.atomic.dec.gen.i.cta.i32.p0(ptr %p, i32 %v)
  ret void
}

; A fence cannot acquire through a reduction, nor through another lane's atomic.
; RUN: atomic-compile %s --target sm_70 --emit ptx -o - | FileCheck %s --check-prefix=FENCED

; FENCED-LABEL: .entry fenced(
define ptx_kernel void @fenced(ptr %p, i32 %v) {
  ; FENCED-NOT: activemask
  ; FENCED: atom.relaxed.gpu.global.add.u32
  atomicrmw add ptr %p, i32 %v syncscope("device") monotonic
  ; FENCED: fence.acq_rel.gpu
  fence syncscope("device") acquire
  ret void
}

; FENCED-LABEL: .entry threadfence(
define ptx_kernel void @threadfence(ptr %p, i32 %v) {
  ; FENCED-NOT: activemask
  ; FENCED: atom.relaxed.gpu.global.add.u32
  atomicrmw add ptr %p, i32 %v syncscope("device") monotonic
  call void @llvm.nvvm.membar.gl()
  ret void
}
