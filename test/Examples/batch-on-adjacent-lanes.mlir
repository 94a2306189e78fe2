// RUN: atomic-opt %s --gpuatomic-optimize-kernels=target=sm_90 --canonicalize --cse | FileCheck %s

// A batch on adjacent lanes
// There is no vector atomic for integers. So each pair of lanes transposes its four values, and
// each instruction then updates adjacent cells.

gpu.module @kernels {
  gpu.func @pair(%sums: memref<?x2xi32>, %x: i32, %y: i32) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %i = gpu.global_id x
    %0 = gpuatomic.modify addi %x, %sums[%i, %c0] : i32, memref<?x2xi32>
    %1 = gpuatomic.modify addi %y, %sums[%i, %c1] : i32, memref<?x2xi32>
    gpu.return
  }
}

// CHECK:         gpu.func @pair(%[[SUMS:[a-z0-9_]+]]: memref<?x2xi32>, %[[X:[a-z0-9_]+]]: i32, %[[Y:[a-z0-9_]+]]: i32)
// If the cells are adjacent, and no lane's partner is inactive.
// CHECK:           scf.if {{.*}}
// CHECK:             %[[SENT:.*]] = arith.select %[[IS_ODD:[a-z0-9_]+]], %[[X]], %[[Y]]
// CHECK:             %[[RECEIVED:.*]] = gpuatomic.shuffle %[[SENT]] {{.*}}
// CHECK:             %[[FIRST:.*]] = arith.select %[[IS_ODD]], %[[RECEIVED]], %[[X]]
// CHECK:             %[[SECOND:.*]] = arith.select %[[IS_ODD]], %[[Y]], %[[RECEIVED]]
// Both cells of the even lane's row, and then both of the odd lane's.
// CHECK:             gpuatomic.modify addi %[[FIRST]], %[[SUMS]][{{.*}}]
// CHECK:             gpuatomic.modify addi %[[SECOND]], %[[SUMS]][{{.*}}]
