// RUN: atomic-opt %s --gpuatomic-plan-launches=target=sm_90 | FileCheck %s

// Variants and their launch plan
// A bundle holds [variants](optimisations.md#variants) of the kernel. The runtime launches the
// first whose conditions hold: `alone(0)` says that argument 0 overlaps no other, and `cells(0)` is
// its size.

gpu.module @kernels {
  gpu.func @histogram(%bins: memref<?xi32>, %keys: memref<?xindex>, %weight: i32) kernel {
    %i = gpu.global_id x
    %key = memref.load %keys[%i] : memref<?xindex>
    %old = gpuatomic.modify addi %weight, %bins[%key] : i32, memref<?xi32>
    gpu.return
  }
}

// CHECK:         gpu.func @histogram_private({{.*}}
// CHECK:         gpu.func @histogram_large({{.*}}
// CHECK:         gpu.func @histogram_partial({{.*}}
// CHECK:         gpu.func @histogram_cached({{.*}}
// CHECK:         gpu.func @histogram({{.*}}
// CHECK:         gpuatomic.plan "histogram"
// CHECK-NEXT:      variant @histogram_private when [alone(0), le(cells(0), 12288), {{.*}}] grid [{{.*}}] block [1024, 1, 1]
// CHECK-NEXT:      variant @histogram_large when [alone(0), le(cells(0), 49920), {{.*}}] {{.*}} shared_bytes 199680
// CHECK-NEXT:      variant @histogram_partial when [alone(0), le(cells(0), 174720), {{.*}}] {{.*}}
// CHECK-NEXT:      variant @histogram_cached when [alone(0), {{.*}}] {{.*}}
// CHECK-NEXT:      variant @histogram
