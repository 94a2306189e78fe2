// RUN: atomic-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @a_relaxed_fence_goes
// CHECK-NEXT: return
func.func @a_relaxed_fence_goes() {
  gpuatomic.fence scope(system)
  return
}

// CHECK-LABEL: @a_named_space_needs_no_test
// CHECK: %[[GENERIC:.*]] = gpuatomic.in_space global %arg1
// CHECK: return %true, %false, %[[GENERIC]]
func.func @a_named_space_needs_no_test(%named: !llvm.ptr<3>, %generic: !llvm.ptr) -> (i1, i1, i1) {
  %0 = gpuatomic.in_space workgroup %named : !llvm.ptr<3>
  %1 = gpuatomic.in_space global %named : !llvm.ptr<3>
  %2 = gpuatomic.in_space global %generic : !llvm.ptr
  return %0, %1, %2 : i1, i1, i1
}
