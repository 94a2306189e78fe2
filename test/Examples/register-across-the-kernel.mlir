// RUN: atomic-opt %s --gpuatomic-optimize-kernels=target=sm_90 --canonicalize --cse | FileCheck %s

// A register across the kernel
// In the folded grid, each thread adds into a [register](optimisations.md#registers). The totals
// are reduced across the subgroup and then across the workgroup, which issues one atomic.

gpu.module @kernels {
  gpu.func @sum(%total: memref<f32>, %values: memref<?xf32>) kernel {
    %i = gpu.global_id x
    %v = memref.load %values[%i] : memref<?xf32>
    %old = gpuatomic.modify addf %v, %total[] fastmath<reassoc> : f32, memref<f32>
    gpu.return
  }
}

// CHECK:         gpu.func @sum(%[[TOTAL:[a-z0-9_]+]]: memref<f32>, {{.*}}) workgroup(%[[SLOT:[a-z0-9_]+]] : memref<1xf32, {{.*}}
// CHECK:           %[[SUM:.*]] = memref.alloca() : memref<f32>
// Over the original workgroups.
// CHECK:           scf.for {{.*}}
// CHECK-NOT:         gpuatomic.modify
// CHECK:             memref.store {{.*}}, %[[SUM]][]
// CHECK-NOT:       gpuatomic.modify
// CHECK-COUNT-5:   gpuatomic.shuffle {{.*}}
// One lane of each subgroup.
// CHECK:           scf.if {{.*}}
// CHECK:             gpuatomic.modify addf {{.*}}, %[[SLOT]][%c0] scope(workgroup)
// CHECK:           gpu.barrier
// One thread of the workgroup.
// CHECK:           scf.if {{.*}}
// CHECK:             %[[PARTIAL:.*]] = memref.load %[[SLOT]][%c0]
// CHECK:             gpuatomic.modify addf %[[PARTIAL]], %[[TOTAL]][]
