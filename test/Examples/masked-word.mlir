// RUN: atomic-opt %s --gpuatomic-legalize=target=level-zero | FileCheck %s

// A masked word
// The target has no 8-bit atomics, so the loop exchanges the
// [32-bit word around the byte](semantics.md#masked-words).

func.func @add(%v: i8, %p: !llvm.ptr<1>) {
  %old = gpuatomic.modify addi %v, %p : i8, !llvm.ptr<1>
  return
}

// CHECK:         func.func @add(%[[V:[a-z0-9_]+]]: i8, %[[P:[a-z0-9_]+]]: !llvm.ptr<1>)
// The byte's mask within its word.
// CHECK:           arith.shli %c255_i32, %[[SHIFT:[a-z0-9_]+]]
// CHECK:           scf.while (%[[WORD:[a-z0-9_]+]] = {{.*}})
// The add has 8 bits, so no carry reaches a neighbour.
// CHECK:             %[[SUM:.*]] = arith.addi {{.*}}, %[[V]] : i8
// CHECK:             %[[WIDE:.*]] = arith.extui %[[SUM]] : i8 to i32
// CHECK:             %[[PLACED:.*]] = arith.shli %[[WIDE]], %[[SHIFT]]
// The other bytes go back as they were read.
// CHECK:             %[[NEXT:.*]] = arith.ori {{.*}}, %[[PLACED]]
// CHECK:             gpuatomic.compare_exchange %[[WORD]], %[[NEXT]], %[[P]] view(word) : i32
