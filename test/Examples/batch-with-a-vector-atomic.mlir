// RUN: atomic-opt %s --gpuatomic-optimize-kernels=target=sm_90 --canonicalize --cse | FileCheck %s

// A batch with a vector atomic
// Updates of adjacent cells become one vector atomic. No operands are merged, so this needs no
// `fastmath<reassoc>`.

gpu.module @kernels {
  gpu.func @pair(%sums: memref<?x2xf32>, %rows: memref<?xindex>, %x: f32, %y: f32) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %i = gpu.global_id x
    %row = memref.load %rows[%i] : memref<?xindex>
    %0 = gpuatomic.modify addf %x, %sums[%row, %c0] : f32, memref<?x2xf32>
    %1 = gpuatomic.modify addf %y, %sums[%row, %c1] : f32, memref<?x2xf32>
    gpu.return
  }
}

// CHECK:         gpu.func @pair(%[[SUMS:[a-z0-9_]+]]: memref<?x2xf32>, {{.*}}, %[[X:[a-z0-9_]+]]: f32, %[[Y:[a-z0-9_]+]]: f32)
// If the cells are adjacent.
// CHECK:           scf.if {{.*}}
// CHECK:             %[[BOTH:.*]] = vector.from_elements %[[X]], %[[Y]]
// CHECK:             gpuatomic.modify addf %[[BOTH]], %[[SUMS]][%[[ROW:[a-z0-9_]+]], %c0] {{.*}} : vector<2xf32>
// CHECK:           else
// CHECK:             gpuatomic.modify addf %[[X]], %[[SUMS]][%[[ROW]], %c0]
// CHECK:             gpuatomic.modify addf %[[Y]], %[[SUMS]][%[[ROW]], %c1]
