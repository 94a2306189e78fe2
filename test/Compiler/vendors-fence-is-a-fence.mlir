// RUN: atomic-compile %s --target sm_90 --emit ptx -o - \
// RUN:   | FileCheck %s --implicit-check-not=activemask --implicit-check-not='{{[[:space:]]}}red.'

// Beside a fence, each thread needs an atomic of its own, and one that reads.

gpu.module @kernels {
  // CHECK: .entry intrinsic
  // CHECK: atom.relaxed.gpu.global.add
  gpu.func @intrinsic(%flag: memref<i32>, %v: i32) kernel {
    llvm.call_intrinsic "llvm.nvvm.membar.gl"() : () -> ()
    %0 = gpuatomic.modify addi %v, %flag[] : i32, memref<i32>
    gpu.return
  }

  // CHECK: .entry op
  // CHECK: atom.relaxed.gpu.global.add
  gpu.func @op(%flag: memref<i32>, %v: i32) kernel {
    nvvm.fence.sc.cluster
    %0 = gpuatomic.modify addi %v, %flag[] : i32, memref<i32>
    gpu.return
  }

  // CHECK: .entry unknown
  // CHECK: atom.relaxed.gpu.global.add
  gpu.func @unknown(%flag: memref<i32>, %v: i32) kernel {
    llvm.call_intrinsic "llvm.nvvm.griddepcontrol.wait"() : () -> ()
    %0 = gpuatomic.modify addi %v, %flag[] : i32, memref<i32>
    gpu.return
  }
}
