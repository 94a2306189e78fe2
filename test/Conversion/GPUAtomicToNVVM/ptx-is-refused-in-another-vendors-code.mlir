// RUN: not atomic-opt %s --convert-gpu-to-rocdl 2>&1 | FileCheck %s
// RUN: not atomic-opt %s --xevm-attach-target --convert-to-llvm 2>&1 | FileCheck %s

gpu.module @kernels attributes {gpuatomic.target = #gpuatomic.target<"sm_90">} {
  func.func @count(%cell: !llvm.ptr<1>, %v: i32) {
    // CHECK: :[[@LINE+1]]:10: error: this op would become PTX for sm_90, but its module
    %0 = gpuatomic.modify addi %v, %cell : i32, !llvm.ptr<1>
    return
  }
}
