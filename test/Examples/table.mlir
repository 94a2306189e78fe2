// RUN: atomic-opt %s --gpuatomic-optimize-kernels=target=sm_90 --canonicalize --cse | FileCheck %s

// A table
// The first cells of the output are privatised in workgroup memory, in the window of a
// [table](optimisations.md#tables). The size of `%bins` is not known.

gpu.module @kernels {
  gpu.func @histogram(%bins: memref<?xi32>, %keys: memref<?xindex>, %weight: i32) kernel {
    %i = gpu.global_id x
    %key = memref.load %keys[%i] : memref<?xindex>
    %old = gpuatomic.modify addi %weight, %bins[%key] : i32, memref<?xi32>
    gpu.return
  }
}

// CHECK:         gpu.func @histogram(%[[BINS:[a-z0-9_]+]]: memref<?xi32>, %[[KEYS:[a-z0-9_]+]]: memref<?xindex>, %[[WEIGHT:[a-z0-9_]+]]: i32){{.*}}
// Clear the window.
// CHECK:           scf.for {{.*}}
// CHECK:             memref.store %c0_i32, %[[WINDOW:[a-z0-9_]+]][{{.*}}] : memref<1024xi32, #gpu.address_space<workgroup>>
// CHECK:           gpu.barrier
// CHECK:           scf.for {{.*}}
// CHECK:             %[[KEY:.*]] = memref.load %[[KEYS]][{{.*}}]
// CHECK:             %[[IN_WINDOW:.*]] = arith.cmpi ult, %[[KEY]], %c1024
// CHECK:             scf.if %[[IN_WINDOW]]
// CHECK:               gpuatomic.modify addi %[[WEIGHT]], %[[WINDOW]][%[[KEY]]] scope(workgroup)
// CHECK:             else
// Unless the cache takes it.
// CHECK:               gpuatomic.modify addi %[[WEIGHT]], %[[BINS]][%[[KEY]]]
// CHECK:           gpu.barrier
// Flush the cells that were updated.
// CHECK:           scf.for {{.*}}
// CHECK:             %[[PARTIAL:.*]] = memref.load %[[WINDOW]][{{.*}}]
// CHECK:             %[[UPDATED:.*]] = arith.cmpi ne, %[[PARTIAL]], %c0_i32
// CHECK:             scf.if %[[UPDATED]]
// CHECK:               gpuatomic.modify addi %[[PARTIAL]], {{.*}}
