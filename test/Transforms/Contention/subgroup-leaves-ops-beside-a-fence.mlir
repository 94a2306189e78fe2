// RUN: atomic-opt %s --gpuatomic-aggregate-subgroups=target=sm_90 | FileCheck %s

gpu.module @kernels {
  func.func @publish() {
    gpuatomic.fence order(release)
    return
  }

  // CHECK-LABEL: @fenced
  // CHECK-NOT: gpuatomic.active_lanes
  gpu.func @fenced(%flag: memref<i32>, %v: i32) kernel {
    func.call @publish() : () -> ()
    %old = gpuatomic.modify addi %v, %flag[] : i32, memref<i32>
    gpu.return
  }

  // CHECK-LABEL: @apart
  // CHECK: gpuatomic.active_lanes
  gpu.func @apart(%count: memref<i32>, %v: i32) kernel {
    %old = gpuatomic.modify addi %v, %count[] : i32, memref<i32>
    gpu.return
  }
}
