// RUN: atomic-opt %s --gpuatomic-legalize=target=sm_90 | FileCheck %s

!shared = memref<4xi32, #gpu.address_space<workgroup>>

gpu.module @kernels {
  gpu.func @traced(%argument: memref<4xi32>, %i: index, %which: i1) workgroup(%tile: !shared) kernel {
    // CHECK: gpuatomic.load {{.*}} space(global)
    %0 = gpuatomic.load %argument[%i] : i32, memref<4xi32>

    // CHECK: gpuatomic.load {{.*}} space(workgroup)
    %generic = memref.memory_space_cast %tile : !shared to memref<4xi32>
    %view = memref.cast %generic : memref<4xi32> to memref<?xi32>
    %1 = gpuatomic.load %view[%i] : i32, memref<?xi32>

    // One generic instruction serves both memories.
    // CHECK: %[[EITHER:.*]] = arith.select
    // CHECK-NEXT: gpuatomic.load %[[EITHER]][%arg1] : i32
    %either = arith.select %which, %argument, %generic : memref<4xi32>
    %2 = gpuatomic.load %either[%i] : i32, memref<4xi32>
    gpu.return
  }
}
