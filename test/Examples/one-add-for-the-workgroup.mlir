// RUN: atomic-opt %s --gpuatomic-optimize-kernels=target=sm_90 --canonicalize --cse | FileCheck %s

// One add for the workgroup
// Threads take their places in a queue from a counter in workgroup memory, and
// [one thread reserves them all](optimisations.md#one-add-for-the-workgroup).

gpu.module @kernels {
  gpu.func @append(%length: memref<i32>, %queue: memref<?xf32>, %item: f32) kernel {
    %one = arith.constant 1 : i32
    %old = gpuatomic.modify addi %one, %length[] : i32, memref<i32>
    %place = arith.index_cast %old : i32 to index
    memref.store %item, %queue[%place] : memref<?xf32>
    gpu.return
  }
}

// CHECK:         gpu.func @append(%[[LENGTH:[a-z0-9_]+]]: memref<i32>, {{.*}}) workgroup(%[[COUNTER:[a-z0-9_]+]] : memref<1xi32, {{.*}}
// CHECK:           gpu.barrier
// One lane of each subgroup. Shuffles then give each lane its offset.
// CHECK:           gpuatomic.modify addi {{.*}}, %[[COUNTER]][%c0] scope(workgroup)
// CHECK:           gpu.barrier
// One thread of the workgroup.
// CHECK:           scf.if {{.*}}
// CHECK:             %[[COUNT:.*]] = memref.load %[[COUNTER]][%c0]
// CHECK:             %[[RESERVED:.*]] = gpuatomic.modify addi %[[COUNT]], %[[LENGTH]][]
// CHECK:             memref.store %[[RESERVED]], %[[COUNTER]][%c0]
// CHECK:           gpu.barrier
// CHECK:           %[[FIRST:.*]] = memref.load %[[COUNTER]][%c0]
// CHECK:           %[[OLD:.*]] = arith.addi %[[FIRST]], %[[OFFSET:[a-z0-9_]+]]
// CHECK:           arith.index_cast %[[OLD]]
