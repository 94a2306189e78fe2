// RUN: atomic-opt %s --gpuatomic-assume=assume-disjoint --gpuatomic-optimize-in-place=target=sm_90 > %t
// RUN: FileCheck %s < %t
// RUN: atomic-opt %t --gpuatomic-optimize-kernels | grep -c gpu.barrier | grep -x 8
// RUN: atomic-opt %t --gpu-lower-to-nvvm-pipeline='cubin-chip=sm_90 cubin-features=+ptx81 cubin-format=isa' | grep -q bar.sync

gpu.module @kernels {
  // CHECK-LABEL: gpu.func @histogram(%arg0: memref<?xi32>, %arg1: memref<?xindex>, %arg2: i32) workgroup(
  // CHECK-SAME: nvvm.maxntid = array<i32: 1024>
  // CHECK: gpu.barrier
  // CHECK: gpuatomic.modify addi {{.*}} scope(workgroup)
  // CHECK: gpuatomic.compare_exchange {{.*}} scope(workgroup)
  // CHECK: gpu.barrier
  gpu.func @histogram(%bins: memref<?xi32>, %keys: memref<?xindex>, %weight: i32) kernel {
    %i = gpu.global_id x
    %key = memref.load %keys[%i] : memref<?xindex>
    %old = gpuatomic.modify addi %weight, %bins[%key] : i32, memref<?xi32>
    gpu.return
  }

  // CHECK-LABEL: gpu.func @until_zero(
  // CHECK: scf.while
  // CHECK-NOT: gpuatomic.modify
  // CHECK: scf.condition
  // CHECK: gpuatomic.shuffle
  // CHECK: gpuatomic.modify addi {{.*}} scope(workgroup)
  gpu.func @until_zero(%total: memref<i32>, %values: memref<?xi32>) kernel {
    %first = gpu.global_id x
    %one = arith.constant 1 : index
    %zero = arith.constant 0 : i32
    %end = scf.while (%i = %first) : (index) -> index {
      %v = memref.load %values[%i] : memref<?xi32>
      %old = gpuatomic.modify addi %v, %total[] : i32, memref<i32>
      %again = arith.cmpi ne, %v, %zero : i32
      %next = arith.addi %i, %one : index
      scf.condition(%again) %next : index
    } do {
    ^bb0(%i: index):
      scf.yield %i : index
    }
    gpu.return
  }
}
