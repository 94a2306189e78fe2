// RUN: atomic-opt %s --gpuatomic-exact-sum=target=sm_90 | FileCheck %s

gpu.module @kernels {
  // CHECK: gpu.func @scatter_round0(
  // CHECK-SAME: %[[FLAGS:arg[0-9]+]]: memref<?xi32> {gpuatomic.scratch
  // CHECK-SAME: %[[LIMBS:arg[0-9]+]]: memref<?xi64> {gpuatomic.left_zero
  // CHECK: %[[RANGE:.*]]:2 = scf.for
  // CHECK: memref.load %[[FLAGS]]
  // CHECK: scf.for %{{.*}} = %[[RANGE]]#0 to %[[RANGE]]#1 {{.*}} iter_args
  // CHECK: memref.load %[[LIMBS]]
  // CHECK: scf.for %{{.*}} = %[[RANGE]]#0 to %[[RANGE]]#1
  // CHECK: memref.store %c0_i64{{.*}}, %[[LIMBS]]

  // The last digit takes an atomic only if it did not fit in the one before.
  // CHECK: gpu.func @scatter_exact(
  // CHECK: memref.store %c1_i32{{.*}}, %[[FLAGS]]
  // CHECK: gpuatomic.modify addi %{{.*}}, %[[LIMBS]]
  // CHECK: arith.cmpi ne, %[[LAST:.*]], %c0_i64
  // CHECK: scf.if
  // CHECK-NEXT: gpuatomic.modify addi %[[LAST]], %[[LIMBS]]
  gpu.func @scatter(%out: memref<?xf32>, %key: index, %v: f32) kernel {
    %old = gpuatomic.modify addf %v, %out[%key] reproducible : f32, memref<?xf32>
    gpu.return
  }
}
