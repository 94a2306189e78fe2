// RUN: atomic-opt %s --gpuatomic-optimize-kernels=target=sm_90 --gpuatomic-legalize=target=sm_90 | FileCheck %s

// CHECK: scf.for
// CHECK-NEXT: gpu.launch
// CHECK-NEXT: gpuatomic.modify addi
func.func @main(%m: index, %n: index, %v: i32) {
  %cell = memref.alloca() : memref<i32>
  scf.for %round = %m to %n step %n {
    gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n) threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) {
      %old = gpuatomic.modify addi %v, %cell[] : i32, memref<i32>
      gpu.terminator
    }
  }
  return
}
