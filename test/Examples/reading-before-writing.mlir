// RUN: atomic-opt %s --gpuatomic-optimize-kernels=target=sm_90 --canonicalize --cse | FileCheck %s

// Reading before writing
// A compare-exchange that [would fail anyway](optimisations.md#reading-before-writing) costs only a
// load.

gpu.module @kernels {
  gpu.func @claim(%owners: memref<?xi32>, %keys: memref<?xindex>, %me: i32) kernel {
    %free = arith.constant -1 : i32
    %i = gpu.global_id x
    %key = memref.load %keys[%i] : memref<?xindex>
    %old, %won = gpuatomic.compare_exchange %free, %me, %owners[%key] : i32, memref<?xi32>
    gpu.return
  }
}

// CHECK:         gpu.func @claim(%[[OWNERS:[a-z0-9_]+]]: memref<?xi32>, {{.*}}, %[[ME:[a-z0-9_]+]]: i32)
// CHECK:           %[[SEEN:.*]] = gpuatomic.load %[[OWNERS]][%[[KEY:[a-z0-9_]+]]]
// CHECK:           %[[IS_FREE:.*]] = arith.cmpi eq, %[[SEEN]], %c-1_i32
// CHECK:           scf.if %[[IS_FREE]]
// CHECK-NEXT:        gpuatomic.compare_exchange %c-1_i32, %[[ME]], %[[OWNERS]][%[[KEY]]]
