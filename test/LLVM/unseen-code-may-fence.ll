; RUN: atomic-compile %s --target sm_90 --emit llvm -o - 2> %t.log \
; RUN:   | FileCheck %s --implicit-check-not=activemask
; RUN: FileCheck %s --check-prefix=LOG -DKIND=warning < %t.log
; RUN: not atomic-compile %s --target sm_90 --require-native --emit llvm -o %t 2>&1 \
; RUN:   | FileCheck %s --check-prefix=LOG -DKIND=error

target triple = "nvptx64-nvidia-cuda"

declare void @publish(ptr)

; CHECK-LABEL: @caller
; CHECK: atom.relaxed.gpu.global.add.u32
define ptx_kernel void @caller(ptr %flag, ptr %data) {
  call void @publish(ptr %data)
  atomicrmw add ptr %flag, i32 1 syncscope("device") monotonic
  ret void
}

; CHECK-LABEL: @exported
; CHECK: atom.relaxed.gpu.global.add.u32
define void @exported(ptr addrspace(1) %flag) {
  atomicrmw add ptr addrspace(1) %flag, i32 1 syncscope("device") monotonic
  ret void
}

define ptx_kernel void @reducer(ptr %image, ptr addrspace(3) %tile) {
  ; LOG: .ll:[[@LINE+1]]:3: [[KIND]]: this atomic is inline assembly or a vendor's built-in
  call void asm sideeffect "cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f32 [$0], [$1], 16;", "l,l"(ptr %image, ptr addrspace(3) %tile)
  ret void
}
