// RUN: atomic-opt %s --gpuatomic-optimize-kernels=target=sm_90 --canonicalize --cse | FileCheck %s

// A folded grid
// In a large launch, some workgroups [do the work of several](optimisations.md#folding-the-grid),
// and the others return at once. The kernel keeps its name and its signature.

gpu.module @kernels {
  gpu.func @sum(%total: memref<f32>, %values: memref<?xf32>) kernel {
    %i = gpu.global_id x
    %v = memref.load %values[%i] : memref<?xf32>
    %old = gpuatomic.modify addf %v, %total[] fastmath<reassoc> : f32, memref<f32>
    gpu.return
  }
}

// CHECK:         gpu.func @sum(%[[TOTAL:[a-z0-9_]+]]: memref<f32>, %[[VALUES:[a-z0-9_]+]]: memref<?xf32>) {{.*}} {gpuatomic.folded, {{.*}}
// Is the launch large enough?
// CHECK:           arith.cmpi uge, {{.*}}, %c65536_i32
// CHECK:           scf.if {{.*}}
// CHECK:             %[[FACTOR:.*]] = arith.shli %c1_i32, {{.*}}
// CHECK:             %[[MASK:.*]] = arith.subi %[[FACTOR]], %c1_i32
// The workgroup's id, modulo the factor.
// CHECK:             %[[REST:.*]] = arith.andi {{.*}}, %[[MASK]]
// CHECK:             %[[IS_WORKER:.*]] = arith.cmpi eq, %[[REST]], %c0_i32
// CHECK:             scf.if %[[IS_WORKER]]
// Over the original workgroups, four at a time: the threads are coarsened.
// CHECK:               scf.for {{.*}} step %c4_i32
// CHECK-COUNT-4:         memref.load %[[VALUES]][{{.*}}]
// A small launch runs a copy that is not folded.
// CHECK:           else
// CHECK:             %[[I:.*]] = gpu.global_id x
// CHECK:             memref.load %[[VALUES]][%[[I]]]
