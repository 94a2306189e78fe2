// RUN: atomic-opt %s --gpuatomic-legalize=target=vulkan | FileCheck %s --implicit-check-not=gpuatomic.

// The target has neither 64-bit atomics nor system scope, and needs neither here.
// CHECK: %[[OLD:.*]] = memref.load %arg1[]
// CHECK: %[[NEW:.*]] = arith.addi %[[OLD]], %arg0
// CHECK: memref.store %[[NEW]], %arg1[]
// CHECK: return %[[OLD]]
func.func @add(%v: i64, %m: memref<i64, #gpu.address_space<private>>) -> i64 {
  %old = gpuatomic.modify addi %v, %m[] scope(system) order(seq_cst) : i64, memref<i64, #gpu.address_space<private>>
  return %old : i64
}
