// RUN: atomic-opt %s --gpuatomic-plan-launches=target=sm_90 | FileCheck %s

gpu.module @kernels {
  // CHECK-LABEL: gpu.func @histogram_private(
  // CHECK-SAME: workgroup(%[[COPY:.*]] : memref<[[CELLS:[0-9]+]]xi32
  // CHECK: gpu.barrier
  // CHECK: gpuatomic.modify addi %{{.*}}, %[[COPY]][{{.*}}] scope(workgroup)
  // CHECK: gpu.barrier
  // CHECK: gpuatomic.modify addi {{.*}} : i32, memref<?xi32

  // CHECK-LABEL: gpu.func @histogram_large(
  // CHECK: gpu.dynamic_shared_memory

  // CHECK-LABEL: gpu.func @histogram_cached(
  // CHECK: gpuatomic.compare_exchange {{.*}} scope(workgroup)

  // The kernel itself stays as it is.
  // CHECK-LABEL: gpu.func @histogram(%arg0: memref<?xi32>, %arg1: memref<?xindex>, %arg2: i32) kernel {
  // CHECK-NEXT: gpu.global_id
  // CHECK-NEXT: memref.load
  // CHECK-NEXT: gpuatomic.modify
  // CHECK: gpuatomic.plan "histogram"
  // CHECK-NEXT: variant @histogram_private when [alone(0), le({{.*}}, [[CELLS]])
  // CHECK-NEXT: variant @histogram_large {{.*}} shared_bytes 199680
  gpu.func @histogram(%bins: memref<?xi32>, %keys: memref<?xindex>, %weight: i32) kernel {
    %i = gpu.global_id x
    %key = memref.load %keys[%i] : memref<?xindex>
    %old = gpuatomic.modify addi %weight, %bins[%key] : i32, memref<?xi32>
    gpu.return
  }

  // CHECK-LABEL: gpu.func @sum_looped(
  // CHECK: variant @sum_looped when [alone(0)
  gpu.func @sum(%total: memref<f32>, %v: f32) kernel {
    %old = gpuatomic.modify addf %v, %total[] fastmath<reassoc> : f32, memref<f32>
    gpu.return
  }

  // CHECK-LABEL: gpu.func @elementwise_packed(
  // CHECK: gpuatomic.modify addf {{.*}} : vector<4xf32>
  // CHECK: variant @elementwise_packed when {{.*}}eq(mod(address(0), 16), 0)
  gpu.func @elementwise(%out: memref<?xf32>, %v: f32) kernel {
    %i = gpu.global_id x
    %old = gpuatomic.modify addf %v, %out[%i] : f32, memref<?xf32>
    gpu.return
  }
}
