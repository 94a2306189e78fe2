// RUN: atomic-opt %s --inline | FileCheck %s

func.func private @square(%x: f32) -> f32 {
  %y = arith.mulf %x, %x : f32
  return %y : f32
}

func.func private @helper(%m: memref<f32>) {
  gpuatomic.fence order(release)
  %old = gpuatomic.update %m[] : f32, memref<f32> {
  ^bb0(%current: f32):
    %new = func.call @square(%current) : (f32) -> f32
    gpuatomic.yield %new : f32
  }
  return
}

// CHECK-LABEL: @caller
// CHECK-NEXT: gpuatomic.fence
// CHECK-NEXT: gpuatomic.update %arg0[]
// CHECK-NEXT: ^bb0
// CHECK-NEXT: arith.mulf
func.func @caller(%m: memref<f32>) {
  call @helper(%m) : (memref<f32>) -> ()
  return
}
