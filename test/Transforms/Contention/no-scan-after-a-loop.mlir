// RUN: atomic-opt %s --gpuatomic-aggregate-subgroups=target=sm_90 | FileCheck %s

gpu.module @kernels {
  // CHECK-LABEL: @used
  // CHECK-NOT: gpuatomic.active_lanes
  gpu.func @used(%cell: memref<i32>, %out: memref<i32>, %v: i32) kernel {
    %old = gpuatomic.modify muli %v, %cell[] : i32, memref<i32>
    memref.store %old, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: @unused
  // CHECK: gpuatomic.active_lanes
  gpu.func @unused(%cell: memref<i32>, %v: i32) kernel {
    %old = gpuatomic.modify muli %v, %cell[] : i32, memref<i32>
    gpu.return
  }
}
