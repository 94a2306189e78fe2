// RUN: atomic-opt %s --gpuatomic-accumulate-in-registers=target=sm_90 | FileCheck %s --implicit-check-not=gpuatomic.modify

// A register across a loop
// The loop adds into a [register](optimisations.md#registers), and one atomic follows it. The
// register is an `alloca`, which the back end promotes.

gpu.module @kernels {
  gpu.func @sum(%total: memref<f32> {llvm.noalias}, %values: memref<?xf32>, %n: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.for %i = %c0 to %n step %c1 {
      %v = memref.load %values[%i] : memref<?xf32>
      %old = gpuatomic.modify addf %v, %total[] fastmath<reassoc> : f32, memref<f32>
    }
    gpu.return
  }
}

// CHECK:         gpu.func @sum(%[[TOTAL:[a-z0-9_]+]]: memref<f32> {{.*}}
// CHECK:           %[[SUM:.*]] = memref.alloca() : memref<f32>
// CHECK:           scf.for {{.*}}
// CHECK:             %[[NEXT:.*]] = arith.addf {{.*}}
// CHECK:             memref.store %[[NEXT]], %[[SUM]][]
// CHECK:           %[[PARTIAL:.*]] = memref.load %[[SUM]][]
// Only if it is no longer the identity.
// CHECK:           scf.if {{.*}}
// CHECK:             gpuatomic.modify addf %[[PARTIAL]], %[[TOTAL]][]
