// RUN: atomic-compile %s --target sm_90 -O0 -o %t.gab
// RUN: tr -d ' \n' < %t.gab | tr -cd '[:print:]' | FileCheck %s

// CHECK: "name":"count"
// CHECK-SAME: (le(cells0)8)
// CHECK-SAME: "entry":"count_small"
// CHECK-SAME: "entry":"count"
gpu.module @m {
  gpu.func @count_small(%x: memref<?xi32>, %n: index {gpuatomic.value = "(grid 0)"}) kernel attributes {
      gpuatomic.launch = {kernel = "count", when = ["(le (cells 0) 8)"], grid = ["1", "1", "1"]}} {
    gpu.return
  }
  gpu.func @count(%x: memref<?xi32>) kernel {
    gpu.return
  }
}
