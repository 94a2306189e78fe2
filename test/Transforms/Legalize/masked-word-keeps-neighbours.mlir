// RUN: atomic-opt %s --gpuatomic-legalize=target=level-zero | FileCheck %s

// CHECK-LABEL: @add
// CHECK: gpuatomic.address %arg1
// CHECK: %[[OTHERS:.*]] = arith.xori
// CHECK: %[[FIRST:.*]] = gpuatomic.load %arg1 view(word) : i32
// CHECK: scf.while (%[[WORD:.*]] = %[[FIRST]])
// The add has 8 bits, so no carry reaches a neighbour.
// CHECK:   arith.addi {{.*}} : i8
// CHECK:   %[[REST:.*]] = arith.andi %[[WORD]], %[[OTHERS]]
// CHECK:   %[[NEXT:.*]] = arith.ori %[[REST]]
// CHECK:   gpuatomic.compare_exchange %[[WORD]], %[[NEXT]], %arg1 view(word) : i32
func.func @add(%v: i8, %p: !llvm.ptr<1>) {
  %old = gpuatomic.modify addi %v, %p : i8, !llvm.ptr<1>
  return
}

// It goes round again only while the cell itself matches.
// CHECK-LABEL: @exchange_stays_strong
// CHECK: scf.while
// CHECK:   gpuatomic.compare_exchange {{.*}} view(word) : i32
// CHECK:   %[[MISSED:.*]] = arith.cmpi ne
// CHECK:   %[[MATCHES:.*]] = arith.cmpi eq, %{{.*}}, %arg0 : i16
// CHECK:   %[[AGAIN:.*]] = arith.andi %[[MISSED]], %[[MATCHES]]
// CHECK:   scf.condition(%[[AGAIN]])
func.func @exchange_stays_strong(%expected: i16, %desired: i16, %p: !llvm.ptr<1>) -> i1 {
  %old, %ok = gpuatomic.compare_exchange %expected, %desired, %p : i16, !llvm.ptr<1>
  return %ok : i1
}
