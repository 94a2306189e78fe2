// RUN: atomic-opt %s --gpuatomic-legalize=target=level-zero | FileCheck %s --implicit-check-not=cmpf --implicit-check-not=gpuatomic.fence

// CHECK-LABEL: @add
// CHECK: %[[FIRST:.*]] = gpuatomic.load %arg1 view(bits) : i32
// CHECK: scf.while (%[[CURRENT:.*]] = %[[FIRST]])
// CHECK:   %[[SUM:.*]] = arith.addf
// CHECK:   %[[NEXT:.*]] = arith.bitcast %[[SUM]] : f32 to i32
// A relaxed op that would change nothing writes nothing.
// CHECK:   %[[CHANGES:.*]] = arith.cmpi ne, %[[NEXT]], %[[CURRENT]]
// CHECK:   %[[SEEN:.*]] = scf.if %[[CHANGES]]
// CHECK:     gpuatomic.compare_exchange %[[CURRENT]], %[[NEXT]], %arg1 view(bits) : i32
// CHECK:   %[[AGAIN:.*]] = arith.cmpi ne, %[[SEEN]], %[[CURRENT]]
// CHECK:   scf.condition(%[[AGAIN]]) %[[SEEN]]
func.func @add(%v: f32, %p: !llvm.ptr<1>) -> f32 {
  %old = gpuatomic.modify addf %v, %p : f32, !llvm.ptr<1>
  return %old : f32
}

// CHECK-LABEL: @update
// CHECK: scf.while
// CHECK:   math.sqrt
// CHECK:   gpuatomic.compare_exchange {{.*}} scope(workgroup) view(bits) : i32
func.func @update(%p: !llvm.ptr<3>) {
  %old = gpuatomic.update %p scope(workgroup) : f32, !llvm.ptr<3> {
  ^bb0(%current: f32):
    %new = math.sqrt %current : f32
    gpuatomic.yield %new : f32
  }
  return
}
