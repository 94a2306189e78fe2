// RUN: atomic-opt %s --gpuatomic-legalize=target=sm_60 | FileCheck %s --check-prefix=WORD
// RUN: atomic-opt %s --gpuatomic-legalize=target=sm_80 | FileCheck %s --check-prefix=HALF
// RUN: atomic-opt %s --gpuatomic-legalize=target=sm_90 | FileCheck %s --check-prefix=NATIVE

// WORD: gpuatomic.compare_exchange {{.*}} view(word) : i32
// HALF: gpuatomic.compare_exchange {{.*}} view(bits) : i16
// NATIVE: gpuatomic.modify addf %arg0, %arg1 : bf16
func.func @add(%v: bf16, %p: !llvm.ptr<1>) {
  %old = gpuatomic.modify addf %v, %p : bf16, !llvm.ptr<1>
  return
}
