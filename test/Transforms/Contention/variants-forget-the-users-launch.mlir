// RUN: atomic-opt %s --gpuatomic-plan-launches=target=sm_90 | FileCheck %s

gpu.module @kernels {
  // CHECK: gpu.func @bounded_looped
  // CHECK-NOT: gpu.known_block_size
  // CHECK-SAME: known_block_size = array<i32: 1024, 1, 1>
  // CHECK-NOT: nvvm.maxntid
  // CHECK: gpu.func @bounded(
  gpu.func @bounded(%total: memref<i32>, %v: i32) kernel
      attributes {gpu.known_block_size = array<i32: 64, 1, 1>, nvvm.maxntid = array<i32: 64>} {
    %old = gpuatomic.modify addi %v, %total[] : i32, memref<i32>
    gpu.return
  }

  // CHECK-NOT: @asks_its_thread_
  gpu.func @asks_its_thread(%total: memref<i32>) kernel {
    %thread = nvvm.read.ptx.sreg.tid.x : i32
    %old = gpuatomic.modify addi %thread, %total[] : i32, memref<i32>
    gpu.return
  }
}
