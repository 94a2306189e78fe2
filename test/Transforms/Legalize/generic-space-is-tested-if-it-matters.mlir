// RUN: atomic-opt %s --gpuatomic-legalize='target=level-zero atomics=add.f32.global' | FileCheck %s

// CHECK-LABEL: @strategies_differ
// CHECK: %[[SHARED:.*]] = gpuatomic.in_space workgroup %arg1
// CHECK: scf.if %[[SHARED]]
// CHECK:   gpuatomic.compare_exchange {{.*}} space(workgroup)
// CHECK: gpuatomic.modify addf {{.*}} space(global)
func.func @strategies_differ(%v: f32, %p: !llvm.ptr) {
  %old = gpuatomic.modify addf %v, %p : f32, !llvm.ptr
  return
}

// CHECK-LABEL: @strategies_agree
// CHECK-NEXT: gpuatomic.modify addi %arg0, %arg1 : i32
func.func @strategies_agree(%v: i32, %p: !llvm.ptr) {
  %old = gpuatomic.modify addi %v, %p : i32, !llvm.ptr
  return
}
