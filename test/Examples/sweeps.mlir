// RUN: atomic-opt %s --gpuatomic-assume=assume-disjoint --gpuatomic-optimize-kernels=target=sm_90 --canonicalize --cse | FileCheck %s

// Sweeps
// If a sample of the addresses shows an
// [output larger than the last-level cache](optimisations.md#outputs-larger-than-the-cache), the
// grid runs several times. Each sweep updates one part of the output.

gpu.module @kernels {
  gpu.func @histogram(%bins: memref<?xi32>, %keys: memref<?xindex>, %weight: i32) kernel {
    %i = gpu.global_id x
    %key = memref.load %keys[%i] : memref<?xindex>
    %old = gpuatomic.modify addi %weight, %bins[%key] : i32, memref<?xi32>
    gpu.return
  }
}

// CHECK:         gpu.func @histogram(%[[BINS:[a-z0-9_]+]]: memref<?xi32>, %[[KEYS:[a-z0-9_]+]]: memref<?xindex>, %[[WEIGHT:[a-z0-9_]+]]: i32){{.*}}
// The sample marks the pages that it touches, in a bitmap.
// CHECK:           gpuatomic.address %[[BINS]][{{.*}}]
// CHECK:           gpuatomic.modify ori {{.*}} scope(workgroup)
// CHECK:           gpu.barrier
// The number of sweeps, or 0 to use the table.
// CHECK:           %[[SWEEPS:.*]] = memref.load {{.*}}[] : memref<i32>
// CHECK:           scf.for %[[SWEEP:[a-z0-9_]+]] = %c0_i32 to %[[SWEEPS]]
// CHECK:             scf.for {{.*}}
// CHECK:               %[[KEY:.*]] = memref.load %[[KEYS]][{{.*}}]
// CHECK:               %[[ADDRESS:.*]] = gpuatomic.address %[[BINS]][%[[KEY]]]
// The address's page decides its part.
// CHECK:               arith.shrui %[[ADDRESS]], {{.*}}
// CHECK:               %[[IS_DUE:.*]] = arith.cmpi eq, {{.*}}, %[[SWEEP]]
// CHECK:               scf.if %[[IS_DUE]]
// CHECK:                 gpuatomic.modify addi %[[WEIGHT]], %[[BINS]][%[[KEY]]]
