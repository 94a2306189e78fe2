// RUN: atomic-opt %s --gpuatomic-optimize-kernels=target=sm_90 --canonicalize --cse | FileCheck %s

gpu.module @kernels {
  // The vote stands outside the branch, and two sums take five shuffles.
  // CHECK-LABEL: @idle_lanes_join_a_butterfly
  // CHECK: scf.for
  // CHECK: %[[WANTED:.*]] = arith.cmpf ogt
  // CHECK: gpuatomic.ballot %[[WANTED]]
  // CHECK: arith.select %[[WANTED]], %{{.*}}, %[[IDENTITY:cst[_0-9]*]] : f32
  // CHECK-COUNT-5: gpuatomic.shuffle
  // CHECK-NOT: gpuatomic.shuffle
  // CHECK: gpuatomic.modify addf
  // CHECK: } else {
  // CHECK-NEXT: scf.if %[[WANTED]]
  // CHECK-COUNT-2: gpuatomic.modify addf
  gpu.func @idle_lanes_join_a_butterfly(%sums: memref<?x2xf32>, %rows: memref<?x?xindex>, %weights: memref<?xf32>, %n: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0.0 : f32
    %i = gpu.global_id x
    %group = gpu.block_id x
    %w = memref.load %weights[%i] : memref<?xf32>
    scf.for %k = %c0 to %n step %c1 {
      %row = memref.load %rows[%group, %k] : memref<?x?xindex>
      %v = memref.load %weights[%row] : memref<?xf32>
      %wanted = arith.cmpf ogt, %w, %v : f32
      scf.if %wanted {
        %0 = gpuatomic.modify addf %w, %sums[%row, %c0] fastmath<reassoc> : f32, memref<?x2xf32>
        %1 = gpuatomic.modify addf %v, %sums[%row, %c1] fastmath<reassoc> : f32, memref<?x2xf32>
      }
    }
    gpu.return
  }

  // No operands are merged, so it needs no permission to reassociate.
  // CHECK-LABEL: @adjacent_cells_take_a_vector
  // CHECK: %[[BOTH:.*]] = vector.from_elements %arg2, %arg3
  // CHECK-NEXT: gpuatomic.modify addf %[[BOTH]], {{.*}} : vector<2xf32>, memref<?x2xf32>
  gpu.func @adjacent_cells_take_a_vector(%sums: memref<?x2xf32>, %rows: memref<?xindex>, %x: f32, %y: f32) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %i = gpu.global_id x
    %row = memref.load %rows[%i] : memref<?xindex>
    %0 = gpuatomic.modify addf %y, %sums[%row, %c1] : f32, memref<?x2xf32>
    %1 = gpuatomic.modify addf %x, %sums[%row, %c0] : f32, memref<?x2xf32>
    gpu.return
  }

  // CHECK-LABEL: @no_update_waits_past_a_barrier
  // CHECK-NOT: vector<
  // CHECK: gpu.return
  gpu.func @no_update_waits_past_a_barrier(%sums: memref<?x2xf32>, %rows: memref<?xindex>, %x: f32) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %i = gpu.global_id x
    %row = memref.load %rows[%i] : memref<?xindex>
    %0 = gpuatomic.modify addf %x, %sums[%row, %c0] : f32, memref<?x2xf32>
    gpu.barrier
    %1 = gpuatomic.modify addf %x, %sums[%row, %c1] : f32, memref<?x2xf32>
    gpu.return
  }
}
