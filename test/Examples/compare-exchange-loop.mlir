// RUN: atomic-opt %s --gpuatomic-legalize=target=level-zero | FileCheck %s

// A compare-exchange loop
// The preset `level-zero` has no float add. The loop compares bits, and fences around it give the
// op's [order](semantics.md#orders).

func.func @add(%v: f32, %p: !llvm.ptr<1>) -> f32 {
  %old = gpuatomic.modify addf %v, %p order(acq_rel) : f32, !llvm.ptr<1>
  return %old : f32
}

// CHECK:         func.func @add(%[[V:[a-z0-9_]+]]: f32, %[[P:[a-z0-9_]+]]: !llvm.ptr<1>)
// CHECK:           gpuatomic.fence order(release)
// CHECK:           %[[FIRST:.*]] = gpuatomic.load %[[P]] view(bits) : i32
// CHECK:           scf.while (%[[CURRENT:[a-z0-9_]+]] = %[[FIRST]])
// CHECK:             %[[VALUE:.*]] = arith.bitcast %[[CURRENT]] : i32 to f32
// CHECK:             %[[SUM:.*]] = arith.addf %[[VALUE]], %[[V]]
// CHECK:             %[[NEXT:.*]] = arith.bitcast %[[SUM]] : f32 to i32
// CHECK:             %[[SEEN:.*]], {{.*}} = gpuatomic.compare_exchange %[[CURRENT]], %[[NEXT]], %[[P]] view(bits) : i32
// CHECK:             %[[AGAIN:.*]] = arith.cmpi ne, %[[SEEN]], %[[CURRENT]]
// CHECK:             scf.condition(%[[AGAIN]]) %[[SEEN]]
// CHECK:           gpuatomic.fence order(acquire)
