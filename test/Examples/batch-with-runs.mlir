// RUN: atomic-opt %s --gpuatomic-optimize-kernels=target=sm_90 --canonicalize --cse | FileCheck %s

// A batch with runs
// Both addresses follow from `%row`. So the runs of lanes with one `%row` are found once, and one
// segmented reduction sums both values.

gpu.module @kernels {
  gpu.func @row_sums(%xs: memref<?xi32>, %ys: memref<?xi32>, %width: index, %x: i32, %y: i32) kernel {
    %i = gpu.global_id x
    %row = arith.divui %i, %width : index
    %0 = gpuatomic.modify addi %x, %xs[%row] : i32, memref<?xi32>
    %1 = gpuatomic.modify addi %y, %ys[%row] : i32, memref<?xi32>
    gpu.return
  }
}

// CHECK:         gpu.func @row_sums(%[[XS:[a-z0-9_]+]]: memref<?xi32>, %[[YS:[a-z0-9_]+]]: memref<?xi32>, {{.*}}, %[[X:[a-z0-9_]+]]: i32, %[[Y:[a-z0-9_]+]]: i32)
// The lanes whose row differs from that of the lane before them.
// CHECK:           %[[HEADS:.*]] = gpuatomic.ballot {{.*}}
// CHECK:           math.ctpop %[[HEADS]]
// Only if that saves enough atomics.
// CHECK:           %[[TOTALS:.*]]:3 = scf.if {{.*}}
// CHECK:             scf.while (%[[SUM_X:[a-z0-9_]+]] = %[[X]], %[[SUM_Y:[a-z0-9_]+]] = %[[Y]], {{.*}}
// CHECK-COUNT-2:       arith.addi {{.*}}
// The last lane of each run.
// CHECK:           scf.if %[[TOTALS]]#2
// CHECK-NEXT:        gpuatomic.modify addi %[[TOTALS]]#0, %[[XS]][%[[ROW:[a-z0-9_]+]]]
// CHECK-NEXT:        gpuatomic.modify addi %[[TOTALS]]#1, %[[YS]][%[[ROW]]]
