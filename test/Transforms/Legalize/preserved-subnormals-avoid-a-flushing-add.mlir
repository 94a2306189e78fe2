// RUN: atomic-opt %s --gpuatomic-legalize=target=sm_90 | FileCheck %s

// CHECK-LABEL: @global
// CHECK: %[[LARGE:.*]] = arith.cmpi ugt, %{{.*}}, %c26
// CHECK-NEXT: scf.if %[[LARGE]]
// CHECK-NEXT: gpuatomic.modify addf
// CHECK-NEXT: else
// CHECK: gpuatomic.compare_exchange
func.func @global(%v: f32, %p: !llvm.ptr<1>) {
  %old = gpuatomic.modify addf %v, %p subnormals(preserve) : f32, !llvm.ptr<1>
  return
}

// CHECK-LABEL: @workgroup
// CHECK-NEXT: gpuatomic.modify addf
func.func @workgroup(%v: f32, %p: !llvm.ptr<3>) {
  %old = gpuatomic.modify addf %v, %p subnormals(preserve) : f32, !llvm.ptr<3>
  return
}
