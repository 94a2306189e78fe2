// RUN: atomic-opt %s --convert-memref-to-gpuatomic | FileCheck %s

// CHECK: gpuatomic.modify minimumf %arg0, %arg1[%arg2] order(acq_rel) : f32, memref<?xf32>
// CHECK: gpuatomic.update %arg1[%arg2] order(acq_rel) : f32, memref<?xf32>
// CHECK:   %[[NEW:.*]] = arith.divf
// CHECK:   gpuatomic.yield %[[NEW]]
func.func @raise(%v: f32, %m: memref<?xf32>, %i: index) {
  %0 = memref.atomic_rmw minimumf %v, %m[%i] : (f32, memref<?xf32>) -> f32
  %1 = memref.generic_atomic_rmw %m[%i] : memref<?xf32> {
  ^bb0(%current: f32):
    %new = arith.divf %current, %v : f32
    memref.atomic_yield %new : f32
  }
  return
}
