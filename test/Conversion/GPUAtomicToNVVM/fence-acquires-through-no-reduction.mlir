// RUN: atomic-opt %s --convert-gpuatomic-to-nvvm | FileCheck %s --check-prefixes=CHECK,PASS
// RUN: atomic-opt %s --convert-gpu-to-nvvm | FileCheck %s

gpu.module @kernels [#nvvm.target<chip = "sm_60">] {
  // CHECK-LABEL: @acquiring_fence
  // CHECK: "atom.gpu.global.add.u32
  gpu.func @acquiring_fence(%p: !llvm.ptr<1>, %n: i32) kernel {
    %0 = gpuatomic.modify addi %n, %p : i32, !llvm.ptr<1>
    gpuatomic.fence order(acquire)
    gpu.return
  }

  // CHECK-LABEL: @order_given_by_a_fence
  // CHECK: "atom.gpu.global.add.u32
  // CHECK: "membar.gl
  gpu.func @order_given_by_a_fence(%p: !llvm.ptr<1>, %n: i32) kernel {
    %0 = gpuatomic.modify addi %n, %p order(acquire) : i32, !llvm.ptr<1>
    gpu.return
  }

  // CHECK-LABEL: @releasing_fence
  // PASS: "red.gpu.global.add.u32
  gpu.func @releasing_fence(%p: !llvm.ptr<1>, %n: i32) kernel {
    gpuatomic.fence order(release)
    %0 = gpuatomic.modify addi %n, %p : i32, !llvm.ptr<1>
    gpu.return
  }
}
