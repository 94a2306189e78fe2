// RUN: atomic-opt %s --gpuatomic-legalize=target=level-zero | FileCheck %s --implicit-check-not=scf.while

// CHECK-LABEL: @and_has_ones_around_it
// CHECK: %[[OTHERS:.*]] = arith.xori
// CHECK: %[[OPERAND:.*]] = arith.ori %{{.*}}, %[[OTHERS]]
// CHECK: gpuatomic.modify andi %[[OPERAND]], %arg1 order(release) view(word) : i32
func.func @and_has_ones_around_it(%v: i8, %p: !llvm.ptr<1>) {
  %old = gpuatomic.modify andi %v, %p order(release) : i8, !llvm.ptr<1>
  return
}

// CHECK-LABEL: @xor_has_zeros_around_it
// CHECK: %[[WIDE:.*]] = arith.extui %arg0 : i16 to i32
// CHECK: %[[OPERAND:.*]] = arith.shli %[[WIDE]]
// CHECK: gpuatomic.modify xori %[[OPERAND]], %arg1 view(word) : i32
func.func @xor_has_zeros_around_it(%v: i16, %p: !llvm.ptr<1>) {
  %old = gpuatomic.modify xori %v, %p : i16, !llvm.ptr<1>
  return
}
