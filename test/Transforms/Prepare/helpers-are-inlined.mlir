// RUN: atomic-opt %s --gpuatomic-prepare-kernels=target=level-zero | FileCheck %s --check-prefixes=CHECK,KEPT --implicit-check-not=@plain
// RUN: atomic-opt %s --gpuatomic-prepare-kernels=target=vulkan | FileCheck %s --check-prefixes=CHECK,ALL --implicit-check-not=func.func

gpu.module @kernels {
  func.func @plain(%m: memref<i32>) {
    %0 = gpuatomic.load %m[] : i32, memref<i32>
    return
  }

  // KEPT: func.func @kept
  func.func @kept() attributes {no_inline} {
    gpuatomic.fence order(acquire)
    return
  }

  // CHECK: gpu.func @kernel
  // CHECK-NEXT: gpuatomic.load %arg0[]
  // KEPT-NEXT: call @kept
  // ALL-NEXT: gpuatomic.fence
  gpu.func @kernel(%m: memref<i32>) kernel {
    func.call @plain(%m) : (memref<i32>) -> ()
    func.call @kept() : () -> ()
    gpu.return
  }
}
