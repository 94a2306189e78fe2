// RUN: atomic-opt %s --gpuatomic-exact-sum=target=sm_90 --canonicalize --cse | FileCheck %s --implicit-check-not='modify addf'

// An exact sum
// The addend is split into two digits, which integer atomics add to a wide fixed-point number in
// scratch memory. A second kernel [rounds that once](reproducible-sums.md#method).

gpu.module @kernels {
  gpu.func @sum(%total: memref<f32>, %v: f32) kernel {
    %old = gpuatomic.modify addf %v, %total[] reproducible : f32, memref<f32>
    gpu.return
  }
}

// CHECK:         gpu.func @sum_exact(%[[TOTAL:[a-z0-9_]+]]: memref<f32>, %[[V:[a-z0-9_]+]]: f32, {{.*}} %[[LIMBS:[a-z0-9_]+]]: memref<?xi64> {{.*}}
// CHECK:           arith.bitcast %[[V]] : f32 to i32
// If the addend is finite. Its exponent chooses the limb.
// CHECK:           scf.if {{.*}}
// CHECK:             gpuatomic.modify addi %[[LOW:[a-z0-9_]+]], %[[LIMBS]][%[[LIMB:[a-z0-9_]+]]] : i64
// CHECK:             %[[NEXT:.*]] = arith.addi %[[LIMB]], %c1
// CHECK:             gpuatomic.modify addi %[[HIGH:[a-z0-9_]+]], %[[LIMBS]][%[[NEXT]]] : i64
// CHECK:         gpuatomic.plan "sum" {{.*}}
// CHECK:           gpuatomic.variant @sum_exact
// CHECK:           gpuatomic.after @sum_round0 {{.*}}
