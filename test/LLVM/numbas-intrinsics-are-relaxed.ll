; RUN: atomic-compile %s --target sm_90 -O0 --emit ptx -o - | FileCheck %s --implicit-check-not=fence
; RUN: grep -v add.f32 %s | llvm-as-15 -o %t.bc
; RUN: atomic-compile %t.bc --target sm_90 -O0 --emit ptx -o - \
; RUN:   | FileCheck %s --check-prefix=INC --implicit-check-not=fence

; CHECK: red.relaxed.gpu.global.add.f32
; CHECK: red.relaxed.gpu.global.inc.u32
; INC: red.relaxed.gpu.global.inc.u32

target triple = "nvptx64-nvidia-cuda"

declare float @llvm.nvvm.atomic.load.add.f32.p0f32(float*, float)
declare i32 @llvm.nvvm.atomic.load.inc.32.p0i32(i32*, i32)

define ptx_kernel void @k(float* %cell, i32* %count, float %v) {
  %sum = call float @llvm.nvvm.atomic.load.add.f32.p0f32(float* %cell, float %v)
  %old = call i32 @llvm.nvvm.atomic.load.inc.32.p0i32(i32* %count, i32 9)
  ret void
}
