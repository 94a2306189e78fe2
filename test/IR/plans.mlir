// RUN: atomic-opt %s --split-input-file --verify-diagnostics | FileCheck %s

// CHECK: gpuatomic.plan "sum" passes ceil_div(cells(0), 4) {
// CHECK-NEXT: gpuatomic.require alone(0), "no overlap"
// CHECK-NEXT: gpuatomic.variant @a when [le(size(0, 0), 4096)] grid [units(), 1, 1] shared_bytes 16
// CHECK-NEXT: gpuatomic.variant @b
gpu.module @m {
  gpu.func @a(%x: memref<?xf32>, %n: index {gpuatomic.value = #gpuatomic.expr<grid(0)>}) kernel { gpu.return }
  gpu.func @b(%x: memref<?xf32>) kernel { gpu.return }
  gpuatomic.plan "sum" passes ceil_div(cells(0), 4) {
    gpuatomic.require alone(0), "no overlap"
    gpuatomic.variant @a when [le(size(0, 0), 4096)] grid [units(), 1, 1] shared_bytes 16
    gpuatomic.variant @b
  }
}

// -----

gpu.module @m {
  gpuatomic.plan "sum" {
    // expected-error @below {{names @gone, which is not a kernel of this module}}
    gpuatomic.variant @gone
  }
}

// -----

gpu.module @m {
  gpu.func @a() kernel { gpu.return }
  // expected-error @below {{needs a last variant with no conditions}}
  gpuatomic.plan "sum" {
    gpuatomic.variant @a when [1]
  }
}

// -----

gpu.module @m {
  gpu.func @a(%x: f32) kernel { gpu.return }
  gpuatomic.plan "sum" {
    // expected-error @below {{for something that the launch does not have}}
    gpuatomic.variant @a grid [cells(0), 1, 1]
  }
}

// -----

gpu.module @m {
  gpu.func @a(%x: f32) kernel { gpu.return }
  gpu.func @b(%x: i32) kernel { gpu.return }
  gpuatomic.plan "sum" {
    gpuatomic.variant @a
    // expected-error @below {{takes other arguments than @a}}
    gpuatomic.after @b
  }
}
