// RUN: atomic-opt %s --gpuatomic-optimize-kernels=target=sm_90 --canonicalize --cse | FileCheck %s

// A batch with a butterfly
// All lanes read the same `%row`, so the two sums of this [batch](optimisations.md#batches) share
// one butterfly reduction: five shuffles in place of ten, and one atomic instruction.

gpu.module @kernels {
  gpu.func @splat(%sums: memref<?x2xf32>, %rows: memref<?xindex>, %xs: memref<?xf32>, %n: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %i = gpu.global_id x
    %x = memref.load %xs[%i] : memref<?xf32>
    %y = arith.mulf %x, %x : f32
    scf.for %k = %c0 to %n step %c1 {
      %row = memref.load %rows[%k] : memref<?xindex>
      %0 = gpuatomic.modify addf %x, %sums[%row, %c0] fastmath<reassoc> : f32, memref<?x2xf32>
      %1 = gpuatomic.modify addf %y, %sums[%row, %c1] fastmath<reassoc> : f32, memref<?x2xf32>
    }
    gpu.return
  }
}

// CHECK:         gpu.func @splat(%[[SUMS:[a-z0-9_]+]]: memref<?x2xf32>, {{.*}}
// CHECK:           %[[X:.*]] = memref.load {{.*}} : memref<?xf32>
// CHECK:           %[[Y:.*]] = arith.mulf %[[X]], %[[X]]
// CHECK:           scf.for {{.*}}
// A vote checks that all lanes are active and have the same row.
// CHECK:             gpuatomic.ballot {{.*}}
// CHECK:             scf.if {{.*}}
// CHECK:               gpu.lane_id
// Even lanes keep x and pass y on, and odd lanes do the opposite.
// CHECK:               arith.select %[[IS_ODD:[a-z0-9_]+]], %[[Y]], %[[X]]
// CHECK-COUNT-5:       gpuatomic.shuffle {{.*}}
// CHECK-NOT:           gpuatomic.shuffle
// Lanes 0 and 1 now hold one total each.
// CHECK:               scf.if {{.*}}
// CHECK:                 gpuatomic.modify addf {{.*}}, %[[SUMS]][{{.*}}]
// CHECK:             else
// CHECK:               gpuatomic.modify addf %[[X]], %[[SUMS]][{{.*}}, %c0]
// CHECK-NEXT:          gpuatomic.modify addf %[[Y]], %[[SUMS]][{{.*}}, %c1]
