// RUN: atomic-opt %s --gpuatomic-plan-launches=target=sm_90 --canonicalize --cse | FileCheck %s

// Thread coarsening
// In this variant, one thread
// [does the work of four neighbours](optimisations.md#thread-coarsening). Their loads become one
// vector load, and their atomics one vector atomic.

gpu.module @kernels {
  gpu.func @add(%out: memref<?xf32>, %values: memref<?xf32>) kernel {
    %i = gpu.global_id x
    %v = memref.load %values[%i] : memref<?xf32>
    %old = gpuatomic.modify addf %v, %out[%i] : f32, memref<?xf32>
    gpu.return
  }
}

// CHECK:         gpu.func @add_packed(%[[OUT:[a-z0-9_]+]]: memref<?xf32>, %[[VALUES:[a-z0-9_]+]]: memref<?xf32>, {{.*}}
// CHECK:           scf.for %[[I:[a-z0-9_]+]] = {{.*}}
// Each address is checked for alignment. The scalar fallbacks are not shown.
// CHECK:             gpuatomic.address %[[VALUES]][%[[I]]]
// CHECK:             scf.if {{.*}}
// CHECK:               %[[FOUR:.*]] = vector.load %[[VALUES]][%[[I]]] {{.*}} vector<4xf32>
// CHECK:               gpuatomic.address %[[OUT]][%[[I]]]
// CHECK:               scf.if {{.*}}
// CHECK:                 gpuatomic.modify addf %[[FOUR]], %[[OUT]][%[[I]]] aligned : vector<4xf32>
