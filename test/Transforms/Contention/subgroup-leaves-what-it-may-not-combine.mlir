// RUN: atomic-opt %s > %t
// RUN: atomic-opt %s --gpuatomic-aggregate-subgroups=target=sm_90 | diff %t -

gpu.module @kernels {
  gpu.func @kernel(%counts: memref<?xi32>, %sum: memref<f32>, %n: i32, %x: f32, %k: index) kernel {
    %i = gpu.global_id x
    %rounds = gpuatomic.modify addf %x, %sum[] : f32, memref<f32>
    %ordered = gpuatomic.modify addi %n, %counts[%k] order(release) : i32, memref<?xi32>
    %not_associative = gpuatomic.modify inc_wrap %n, %counts[%k] : i32, memref<?xi32>
    %never_shared = gpuatomic.modify addi %n, %counts[%i] : i32, memref<?xi32>
    gpu.return
  }
}
