// RUN: atomic-opt %s --gpuatomic-plan-launches=target=sm_90 | FileCheck %s

// A product is a compare-exchange loop. What misses a cache may meet any number of threads.

// CHECK-LABEL: gpu.func @product_private
// CHECK:         gpuatomic.modify muli {{.*}}gpuatomic.cold{{.*}} : i32, memref<?xi32{{(, strided.*)?}}>
// CHECK-LABEL: gpu.func @product_cached
// CHECK-NOT:     gpuatomic.cold
gpu.module @kernels {
  gpu.func @product(%cells: memref<?xi32>, %keys: memref<?xindex>, %v: i32) kernel {
    %i = gpu.global_id x
    %key = memref.load %keys[%i] : memref<?xindex>
    %old = gpuatomic.modify muli %v, %cells[%key] : i32, memref<?xi32>
    gpu.return
  }
}
