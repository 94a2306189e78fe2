// RUN: atomic-opt %s --gpuatomic-optimize-kernels=target=sm_90 | FileCheck %s

// A barrier keeps the workgroup from drawing its tickets together.
gpu.module @kernels {
  // CHECK-LABEL: @constant
  // CHECK-NOT:     gpuatomic.shuffle
  gpu.func @constant(%count: memref<i32>, %places: memref<?xi32>) kernel {
    %one = arith.constant 1 : i32
    %i = gpu.global_id x
    gpu.barrier
    %old = gpuatomic.modify addi %one, %count[] : i32, memref<i32>
    memref.store %old, %places[%i] : memref<?xi32>
    gpu.return
  }

  // CHECK-LABEL: @varying
  // CHECK:         gpuatomic.shuffle
  gpu.func @varying(%count: memref<i32>, %places: memref<?xi32>) kernel {
    %i = gpu.global_id x
    %size = memref.load %places[%i] : memref<?xi32>
    gpu.barrier
    %old = gpuatomic.modify addi %size, %count[] : i32, memref<i32>
    memref.store %old, %places[%i] : memref<?xi32>
    gpu.return
  }
}
