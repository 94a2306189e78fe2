// RUN: atomic-opt %s --gpuatomic-aggregate-subgroups=target=sm_90 --canonicalize --cse | FileCheck %s --implicit-check-not=gpuatomic.modify

// Combining in a subgroup
// All lanes have one address, so they
// [reduce their operands](optimisations.md#combining-in-a-subgroup) with shuffles, and the last
// lane issues the atomic.

gpu.module @kernels {
  gpu.func @sum(%total: memref<f32>, %values: memref<?xf32>) kernel {
    %i = gpu.global_id x
    %v = memref.load %values[%i] : memref<?xf32>
    %old = gpuatomic.modify addf %v, %total[] fastmath<reassoc> : f32, memref<f32>
    gpu.return
  }
}

// CHECK:         gpu.func @sum(%[[TOTAL:[a-z0-9_]+]]: memref<f32>, {{.*}}
// CHECK:           %[[ACTIVE:.*]] = gpuatomic.active_lanes
// CHECK:           %[[IS_FULL:.*]] = arith.cmpi eq, %[[ACTIVE]], %c-1_i32
// CHECK:           %[[SUM:.*]] = scf.if %[[IS_FULL]]
// Each is followed by an add.
// CHECK-COUNT-5:     gpuatomic.shuffle {{.*}} among %c-1_i32
// With some lanes inactive, a loop takes the place of those steps.
// CHECK:           else
// CHECK:             scf.while {{.*}}
// CHECK:               gpuatomic.shuffle {{.*}} among %[[ACTIVE]]
// CHECK:           scf.if {{.*}}
// CHECK:             gpuatomic.modify addf %[[SUM]], %[[TOTAL]][]
