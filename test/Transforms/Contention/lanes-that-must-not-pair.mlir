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

  func.func private @reads(%out: memref<?xf16>, %i: index) -> f16 attributes {no_inline} {
    %now = memref.load %out[%i] : memref<?xf16>
    return %now : f16
  }

  // CHECK-LABEL: @calls
  gpu.func @calls(%out: memref<?xf16>, %v: f16) kernel {
    %i = gpu.global_id x
    %old = gpuatomic.modify addf %v, %out[%i] fastmath<reassoc> : f16, memref<?xf16>
    func.call @reads(%out, %i) : (memref<?xf16>, index) -> f16
    gpu.return
  }

  // Without `reassoc`, a thread's adds must keep their order.
  // CHECK-LABEL: @in_order
  gpu.func @in_order(%out: memref<?xf16>, %v: f16, %w: f16, %at: index) kernel {
    %i = gpu.global_id x
    %first = gpuatomic.modify addf %v, %out[%at] : f16, memref<?xf16>
    %second = gpuatomic.modify addf %w, %out[%i] : f16, memref<?xf16>
    gpu.return
  }

  // CHECK-LABEL: @in_a_loop
  gpu.func @in_a_loop(%out: memref<?xf16>, %v: f16, %n: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %i = gpu.global_id x
    scf.for %k = %c0 to %n step %c1 {
      %old = gpuatomic.modify addf %v, %out[%i] : f16, memref<?xf16>
    }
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
