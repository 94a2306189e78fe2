// RUN: atomic-opt %s --convert-gpuatomic-to-nvvm=target=sm_90 | FileCheck %s

func.func @reductions(%n: i32, %x: vector<4xf32>, %p: !llvm.ptr<1>) -> i32 {
  // CHECK: "red.relaxed.gpu.global.max.s32
  %0 = gpuatomic.modify maxs %n, %p : i32, !llvm.ptr<1>
  // CHECK: "red.relaxed.gpu.global.add.v4.f32
  %1 = gpuatomic.modify addf %x, %p aligned : vector<4xf32>, !llvm.ptr<1>
  // A reduction cannot acquire.
  // CHECK: "atom.acquire.gpu.global.inc.u32
  %2 = gpuatomic.modify inc_wrap %n, %p order(acquire) : i32, !llvm.ptr<1>
  // The use is still seen after the op is expanded.
  // CHECK: "atom.relaxed.gpu.global.add.u32
  %old = gpuatomic.modify subi %n, %p : i32, !llvm.ptr<1>
  return %old : i32
}
