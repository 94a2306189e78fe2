// RUN: atomic-opt %s --gpuatomic-prepare-kernels=target=sm_90 --gpuatomic-exact-sum=target=sm_90 | FileCheck %s

// CHECK-NOT: func.call
// CHECK: gpu.func @total_exact
gpu.module @kernels {
  func.func @add(%cell: memref<f32>, %v: f32) attributes {no_inline} {
    %old = gpuatomic.modify addf %v, %cell[] reproducible : f32, memref<f32>
    return
  }
  gpu.func @total(%cell: memref<f32>, %v: f32) kernel {
    func.call @add(%cell, %v) : (memref<f32>, f32) -> ()
    gpu.return
  }
}
