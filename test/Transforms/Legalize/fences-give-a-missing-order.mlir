// RUN: atomic-opt %s --gpuatomic-legalize=target=sm_60 | FileCheck %s --check-prefix=PASCAL
// RUN: atomic-opt %s --gpuatomic-legalize=target=vulkan | FileCheck %s --check-prefix=VULKAN

// PASCAL-LABEL: @release
// PASCAL-NEXT: gpuatomic.fence order(release)
// PASCAL-NEXT: gpuatomic.store %arg0, %arg1 : i32
// PASCAL-NEXT: return
// VULKAN-LABEL: @release
// VULKAN-NEXT: gpuatomic.store %arg0, %arg1 order(release)
func.func @release(%v: i32, %p: !llvm.ptr<1>) {
  gpuatomic.store %v, %p order(release) : i32, !llvm.ptr<1>
  return
}

// PASCAL-LABEL: @seq_cst
// PASCAL-NEXT: gpuatomic.fence order(seq_cst)
// PASCAL-NEXT: gpuatomic.modify addi %arg0, %arg1 : i32
// PASCAL-NEXT: gpuatomic.fence order(acquire)
// VULKAN-LABEL: @seq_cst
// VULKAN-NEXT: gpuatomic.fence order(acq_rel)
// VULKAN-NEXT: gpuatomic.modify addi %arg0, %arg1 : i32
// VULKAN-NEXT: gpuatomic.fence order(acq_rel)
func.func @seq_cst(%v: i32, %p: !llvm.ptr<1>) {
  %old = gpuatomic.modify addi %v, %p order(seq_cst) : i32, !llvm.ptr<1>
  return
}
