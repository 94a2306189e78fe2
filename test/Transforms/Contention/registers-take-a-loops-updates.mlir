// RUN: atomic-opt %s --gpuatomic-accumulate-in-registers=target=sm_90 | FileCheck %s --implicit-check-not=gpuatomic.modify

gpu.module @kernels {
  // CHECK: scf.for
  // CHECK:   arith.addf
  // CHECK: }
  // CHECK: gpuatomic.modify addf %{{.*}}, %arg0[]
  gpu.func @sum(%total: memref<f32> {llvm.noalias}, %values: memref<?xf32>, %n: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.for %i = %c0 to %n step %c1 {
      %v = memref.load %values[%i] : memref<?xf32>
      %old = gpuatomic.modify addf %v, %total[] fastmath<reassoc> : f32, memref<f32>
    }
    gpu.return
  }
}
