// RUN: atomic-opt %s --gpuatomic-optimize-kernels=target=sm_90 | FileCheck %s --implicit-check-not=vector

gpu.module @kernels {
  // Another lane's atomic might come after the load.
  // CHECK-LABEL: @reads_back
  gpu.func @reads_back(%out: memref<?xf16>, %seen: memref<?xf16>, %v: f16) kernel {
    %i = gpu.global_id x
    %old = gpuatomic.modify addf %v, %out[%i] fastmath<reassoc> : f16, memref<?xf16>
    %now = memref.load %out[%i] : memref<?xf16>
    memref.store %now, %seen[%i] : memref<?xf16>
    gpu.return
  }

  // A vector's elements would be a stride apart.
  // CHECK-LABEL: @strided
  gpu.func @strided(%out: memref<?xf16, strided<[?]>>, %v: f16) kernel {
    %i = gpu.global_id x
    %old = gpuatomic.modify addf %v, %out[%i] fastmath<reassoc> : f16, memref<?xf16, strided<[?]>>
    gpu.return
  }
}
