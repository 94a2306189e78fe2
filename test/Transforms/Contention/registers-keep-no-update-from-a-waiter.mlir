// RUN: atomic-opt %s --gpuatomic-accumulate-in-registers=target=sm_90 | FileCheck %s

gpu.module @kernels {
  // CHECK: scf.for
  // CHECK-NEXT: gpuatomic.modify addi
  gpu.func @handshake(%count: memref<i32> {llvm.noalias}, %go: memref<i32>, %v: i32, %n: index) kernel {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    scf.for %round = %zero to %n step %one {
      %old = gpuatomic.modify addi %v, %count[] : i32, memref<i32>
      scf.while : () -> () {
        %flag = gpuatomic.load %go[] : i32, memref<i32>
        %waits = arith.cmpi eq, %flag, %v : i32
        scf.condition(%waits)
      } do {
        scf.yield
      }
    }
    gpu.return
  }
}
