// RUN: atomic-opt %s --convert-gpuatomic-to-llvm=target=level-zero --split-input-file --verify-diagnostics | FileCheck %s

gpu.module @legal {
  func.func @add(%p: !llvm.ptr<1>, %v: i32) {
    // CHECK: llvm.atomicrmw add {{.*}} syncscope("device") monotonic
    %0 = gpuatomic.modify addi %v, %p : i32, !llvm.ptr<1>
    // CHECK: llvm.call spir_funccc @{{.*}}__spirv_AtomicIAdd
    %1 = gpuatomic.modify addi %v, %p order(acq_rel) : i32, !llvm.ptr<1>
    return
  }
}

// -----

gpu.module @not_legal {
  func.func @multiply(%p: !llvm.ptr<1>, %v: i32) {
    // expected-error @+1 {{run gpuatomic-legalize}}
    %0 = gpuatomic.modify muli %v, %p : i32, !llvm.ptr<1>
    return
  }
}
