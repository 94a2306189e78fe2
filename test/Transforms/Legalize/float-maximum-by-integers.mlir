// RUN: atomic-opt %s --gpuatomic-legalize=target=sm_90 | FileCheck %s

// CHECK-LABEL: @no_nans
// CHECK: %[[NEGATIVE:.*]] = arith.cmpi slt
// CHECK: scf.if %[[NEGATIVE]]
// CHECK-NEXT: gpuatomic.modify minu {{.*}} view(bits) : i32
// CHECK-NEXT: else
// CHECK-NEXT: gpuatomic.modify maxs {{.*}} view(bits) : i32
// CHECK-NOT: scf.while
func.func @no_nans(%v: f32, %p: !llvm.ptr<1>) {
  %old = gpuatomic.modify maximumf %v, %p fastmath<nnan> : f32, !llvm.ptr<1>
  return
}

// CHECK-LABEL: @a_loop_only_for_a_nan
// CHECK: gpuatomic.modify minu
// CHECK: gpuatomic.modify maxs
// CHECK: scf.if
// CHECK:   scf.while
func.func @a_loop_only_for_a_nan(%v: f32, %p: !llvm.ptr<1>) {
  %old = gpuatomic.modify maxnumf %v, %p : f32, !llvm.ptr<1>
  return
}

// CHECK-LABEL: @passing_a_nan_on_takes_a_loop
// CHECK-NOT: gpuatomic.modify
// CHECK: scf.while
func.func @passing_a_nan_on_takes_a_loop(%v: f32, %p: !llvm.ptr<1>) {
  %old = gpuatomic.modify maximumf %v, %p : f32, !llvm.ptr<1>
  return
}
