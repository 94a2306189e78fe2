// RUN: atomic-opt %s --gpuatomic-legalize='target=sm_90 back-off=true' --canonicalize --cse | FileCheck %s

// Shared retries
// No GPU has an atomic multiply. At `-O2`, the lanes whose compare-exchange keeps failing
// [retry together, and back off](optimisations.md#compare-exchange-loops).

gpu.module @kernels {
  gpu.func @product(%cell: memref<f32>, %v: f32) kernel {
    %old = gpuatomic.modify mulf %v, %cell[] : f32, memref<f32>
    gpu.return
  }
}

// CHECK:         gpu.func @product(%[[CELL:[a-z0-9_]+]]: memref<f32>, %[[V:[a-z0-9_]+]]: f32)
// Each thread's own first attempts.
// CHECK:           gpuatomic.compare_exchange {{.*}}, %[[CELL]][] {{.*}}
// CHECK:           scf.if {{.*}}
// The lanes that failed on the same cell.
// CHECK:             %[[PEERS:.*]] = gpuatomic.match {{.*}}
// CHECK:             scf.while ({{.*}}, %[[PENDING:[a-z0-9_]+]] = %[[PEERS]], %[[PAUSE:[a-z0-9_]+]] = %c0_i32)
// The backoff is a loop that grows with each failure.
// CHECK:               scf.for {{.*}} to %[[PAUSE]]
// Each peer applies its operand in turn, and passes the result on.
// CHECK:               scf.while {{.*}}
// CHECK:                 arith.mulf {{.*}}, %[[V]]
// CHECK:                 gpuatomic.shuffle {{.*}}
// One lane for each cell.
// CHECK:               scf.if {{.*}}
// CHECK:                 gpuatomic.compare_exchange {{.*}}, %[[CELL]][] {{.*}}
