// RUN: atomic-opt %s --gpuatomic-prepare-kernels=target=level-zero | FileCheck %s --implicit-check-not=affine. --implicit-check-not=' cf.'

gpu.module @kernels {
  // CHECK: %[[I:.*]] = gpu.global_id x
  // CHECK: scf.if
  // CHECK:   scf.for
  // CHECK:     gpuatomic.load %arg0[%[[I]]]
  gpu.func @kernel(%m: memref<?xi32>, %go: i1) kernel {
    %block = gpu.block_id x
    %size = gpu.block_dim x
    %thread = gpu.thread_id x
    %first = index.mul %size, %block
    %i = index.add %thread, %first
    cf.cond_br %go, ^work, ^done
  ^work:
    affine.for %k = 0 to 4 {
      %0 = gpuatomic.load %m[%i] : i32, memref<?xi32>
    }
    cf.br ^done
  ^done:
    gpu.return
  }
}
