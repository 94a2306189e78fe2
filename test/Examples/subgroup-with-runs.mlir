// RUN: atomic-opt %s --gpuatomic-aggregate-subgroups=target=sm_90 --canonicalize --cse | FileCheck %s --implicit-check-not=gpuatomic.modify

// Combining runs of lanes
// Where the data chooses the address, each run of adjacent lanes with one address issues one
// atomic. This is a segmented reduction.

gpu.module @kernels {
  gpu.func @histogram(%bins: memref<?xi32>, %keys: memref<?xindex>, %weight: i32) kernel {
    %i = gpu.global_id x
    %key = memref.load %keys[%i] : memref<?xindex>
    %old = gpuatomic.modify addi %weight, %bins[%key] : i32, memref<?xi32>
    gpu.return
  }
}

// CHECK:         gpu.func @histogram(%[[BINS:[a-z0-9_]+]]: memref<?xi32>, {{.*}}
// CHECK:           gpuatomic.address %[[BINS]][%[[KEY:[a-z0-9_]+]]]
// Each lane compares its address with that of the lane before it.
// CHECK:           %[[NEIGHBOUR:.*]] = gpuatomic.shuffle %[[OWN:[a-z0-9_]+]] {{.*}}
// CHECK:           %[[AGREES:.*]] = arith.cmpi eq, %[[OWN]], %[[NEIGHBOUR]]
// CHECK:           %[[AGREEING:.*]] = gpuatomic.ballot %[[AGREES]]
// CHECK:           math.ctpop %[[AGREEING]]
// Only if enough lanes agree.
// CHECK:           scf.if {{.*}}
// CHECK-COUNT-5:     gpuatomic.shuffle {{.*}} among %c-1_i32
// The last lane of each run.
// CHECK:           scf.if {{.*}}
// CHECK:             gpuatomic.modify addi {{.*}}, %[[BINS]][%[[KEY]]]
