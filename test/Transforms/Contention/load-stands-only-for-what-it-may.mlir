// RUN: atomic-opt %s --gpuatomic-optimize-kernels=target=sm_90 > %t
// RUN: atomic-opt %t --gpuatomic-optimize-kernels=target=sm_90 | FileCheck %s

gpu.module @kernels {
  // CHECK-LABEL: @claim
  // CHECK: %[[SEEN:.*]] = gpuatomic.load
  // CHECK-NEXT: %[[IS_FREE:.*]] = arith.cmpi eq, %[[SEEN]]
  // CHECK-NOT: gpuatomic.load
  // CHECK: scf.if %[[IS_FREE]]
  // CHECK-NEXT: gpuatomic.compare_exchange
  gpu.func @claim(%cells: memref<?xi32>, %keys: memref<?xindex>, %owner: i32) kernel {
    %free = arith.constant -1 : i32
    %i = gpu.global_id x
    %key = memref.load %keys[%i] : memref<?xindex>
    %old, %won = gpuatomic.compare_exchange %free, %owner, %cells[%key] : i32, memref<?xi32>
    gpu.return
  }

  // CHECK-LABEL: @failure_acquires
  // CHECK-NOT: gpuatomic.load
  gpu.func @failure_acquires(%cells: memref<?xi32>, %keys: memref<?xindex>, %owner: i32) kernel {
    %free = arith.constant -1 : i32
    %i = gpu.global_id x
    %key = memref.load %keys[%i] : memref<?xindex>
    %old, %won = gpuatomic.compare_exchange %free, %owner, %cells[%key] order(acquire) : i32, memref<?xi32>
    gpu.return
  }

  // CHECK-LABEL: @fence_publishes_through_the_write
  // CHECK-NOT: gpuatomic.load
  gpu.func @fence_publishes_through_the_write(%cells: memref<?xi32>, %keys: memref<?xindex>, %flag: i32) kernel {
    %i = gpu.global_id x
    %key = memref.load %keys[%i] : memref<?xindex>
    gpuatomic.fence order(release)
    %old = gpuatomic.modify ori %flag, %cells[%key] : i32, memref<?xi32>
    memref.store %old, %cells[%i] : memref<?xi32>
    gpu.return
  }
}
