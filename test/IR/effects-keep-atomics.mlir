// RUN: atomic-opt %s --cse --canonicalize --loop-invariant-code-motion | FileCheck %s

// CHECK-LABEL: @two_loads_stay_two
// CHECK-COUNT-2: gpuatomic.load
func.func @two_loads_stay_two(%m: memref<i32>) -> (i32, i32) {
  %a = gpuatomic.load %m[] : i32, memref<i32>
  %b = gpuatomic.load %m[] : i32, memref<i32>
  return %a, %b : i32, i32
}

// CHECK-LABEL: @a_load_stays_in_its_loop
// CHECK: scf.for
// CHECK-NEXT: gpuatomic.load
func.func @a_load_stays_in_its_loop(%m: memref<i32>, %n: index, %step: index) {
  scf.for %i = %step to %n step %step {
    %unused = gpuatomic.load %m[] : i32, memref<i32>
  }
  return
}

// CHECK-LABEL: @data_is_read_again_after_an_acquire
// CHECK-NEXT: memref.load
// CHECK-NEXT: gpuatomic.load
// CHECK-NEXT: memref.load
// CHECK-NEXT: gpuatomic.fence
// CHECK-NEXT: memref.load
func.func @data_is_read_again_after_an_acquire(%data: memref<i32>, %flag: memref<i32>) -> (i32, i32, i32) {
  %a = memref.load %data[] : memref<i32>
  %seen = gpuatomic.load %flag[] order(acquire) : i32, memref<i32>
  %b = memref.load %data[] : memref<i32>
  gpuatomic.fence order(acquire)
  %c = memref.load %data[] : memref<i32>
  return %a, %b, %c : i32, i32, i32
}
