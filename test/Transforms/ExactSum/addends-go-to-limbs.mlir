// RUN: atomic-opt %s --gpuatomic-exact-sum=target=sm_90 | FileCheck %s --implicit-check-not='modify addf'

gpu.module @kernels {
  // CHECK: gpu.func @sum_round0(

  // CHECK: gpu.func @sum_exact(
  // CHECK-SAME: %[[LIMBS:arg[0-9]+]]: memref<?xi64> {gpuatomic.left_zero, gpuatomic.scratch
  // CHECK-COUNT-2: gpuatomic.modify addi %{{.*}}, %[[LIMBS]][{{.*}}] : i64

  // CHECK: gpuatomic.plan "sum"
  // CHECK-NEXT: gpuatomic.require alone(0), "{{.*}} must overlap no other argument, nor itself"
  // CHECK: gpuatomic.variant @sum_exact
  // CHECK-NEXT: gpuatomic.after @sum_round0
  gpu.func @sum(%total: memref<1xf32>, %v: f32) kernel {
    %c0 = arith.constant 0 : index
    %old = gpuatomic.modify addf %v, %total[%c0] reproducible : f32, memref<1xf32>
    gpu.return
  }
}
