// RUN: atomic-opt %s --convert-gpu-to-nvvm=index-bitwidth=32 | FileCheck %s

gpu.module @kernels [#nvvm.target<chip = "sm_80">] {
  // CHECK: "red.relaxed.gpu.global.add.u32
  gpu.func @count(%m: memref<?xindex, 1>, %i: index) kernel {
    %0 = gpuatomic.modify addi %i, %m[%i] : index, memref<?xindex, 1>
    gpu.return
  }
}
