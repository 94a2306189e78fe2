// RUN: atomic-opt %s --gpuatomic-plan-launches=target=sm_90 --canonicalize | FileCheck %s

// The launch has tested that the bins fit in workgroup memory. That decides the
// test against a million, and not the one against 10.
// CHECK-LABEL: gpu.func @count_private
// CHECK-NOT: arith.constant 1000000
// CHECK: arith.constant 10 : index
// CHECK-NOT: arith.constant 1000000
// CHECK: gpu.func @count_
// CHECK: gpu.func @count(
// CHECK: arith.constant 1000000
gpu.module @kernels {
  gpu.func @count(%bins: memref<?xi32>, %keys: memref<?xindex>) kernel {
    %c0 = arith.constant 0 : index
    %few = arith.constant 10 : index
    %many = arith.constant 1000000 : index
    %size = memref.dim %bins, %c0 : memref<?xi32>
    %some = arith.cmpi ugt, %size, %few : index
    %huge = arith.cmpi ult, %many, %size : index
    %a = arith.extui %some : i1 to i32
    %b = arith.extui %huge : i1 to i32
    %weight = arith.addi %a, %b : i32
    %i = gpu.global_id x
    %key = memref.load %keys[%i] : memref<?xindex>
    %old = gpuatomic.modify addi %weight, %bins[%key] : i32, memref<?xi32>
    gpu.return
  }
}
