// RUN: atomic-opt %s --gpuatomic-legalize=target=sm_61 | FileCheck %s
// RUN: atomic-opt %s --gpuatomic-legalize=target=sm_70 | FileCheck %s --check-prefix=NEWER

// NEWER-COUNT-3: gpuatomic.store
func.func @stores(%shared: !llvm.ptr<3>, %global: !llvm.ptr<1>, %word: i32, %byte: i8) {
  // CHECK: gpuatomic.modify assign %arg2, %arg0
  gpuatomic.store %word, %shared : i32, !llvm.ptr<3>
  // CHECK: gpuatomic.compare_exchange {{.*}} view(word)
  gpuatomic.store %byte, %shared : i8, !llvm.ptr<3>
  // CHECK: gpuatomic.store %arg3, %arg1
  gpuatomic.store %byte, %global : i8, !llvm.ptr<1>
  return
}
