// RUN: atomic-opt %s --gpuatomic-legalize='target=sm_90 back-off=true' | FileCheck %s

gpu.module @kernels {
  // The first attempt is the thread's own. Those that fail go on together.
  // CHECK-LABEL: @shared
  // CHECK: gpuatomic.compare_exchange
  // CHECK: gpuatomic.match
  // CHECK: arith.mulf
  // CHECK: gpuatomic.shuffle
  // CHECK: gpuatomic.compare_exchange
  gpu.func @shared(%cell: memref<f32>, %v: f32) kernel {
    %old = gpuatomic.modify mulf %v, %cell[] : f32, memref<f32>
    gpu.return
  }

  // CHECK-LABEL: @ordered
  // CHECK-NOT: gpuatomic.match
  // CHECK: gpuatomic.compare_exchange
  // CHECK: gpuatomic.ballot
  // CHECK-NOT: gpuatomic.match
  gpu.func @ordered(%cell: memref<f32>, %v: f32) kernel {
    %old = gpuatomic.modify mulf %v, %cell[] order(release) : f32, memref<f32>
    gpu.return
  }
}
