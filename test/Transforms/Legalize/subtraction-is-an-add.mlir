// RUN: atomic-opt %s --gpuatomic-legalize=target=sm_90 | FileCheck %s

// CHECK: %[[FLIPPED:.*]] = arith.xori %{{.*}}, %c-2147483648_i32
// CHECK: %[[X:.*]] = arith.bitcast %[[FLIPPED]]
// CHECK: gpuatomic.modify addf %[[X]]
// CHECK: %[[N:.*]] = arith.subi %c0_i32, %arg1
// CHECK: gpuatomic.modify addi %[[N]]
func.func @subtract(%x: f32, %n: i32, %p: !llvm.ptr<1>) {
  %0 = gpuatomic.modify subf %x, %p : f32, !llvm.ptr<1>
  %1 = gpuatomic.modify subi %n, %p : i32, !llvm.ptr<1>
  return
}
