// RUN: atomic-opt %s --split-input-file --gpuatomic-lower-to-spirv=target=intel-xe2 --verify-diagnostics

module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @sum(%x: memref<f32>, %v: f32) kernel {
      %0 = gpuatomic.modify addf %v, %x[] reproducible : f32, memref<f32>
      gpu.return
    }
  }
  func.func @main(%x: memref<f32>, %v: f32, %n: index) {
    // expected-error @below {{kernel 'sum' is an exact sum}}
    // expected-note @below {{gpuatomic-lower-program}}
    gpu.launch_func @m::@sum blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%x : memref<f32>, %v : f32)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @check(%ok: i1) kernel {
      cf.assert %ok, "holds"
      gpu.return
    }
  }
  func.func @main(%ok: i1, %n: index) {
    // expected-error @below {{kernel 'check' has an assertion}}
    // expected-note @below {{gpuatomic-lower-program}}
    gpu.launch_func @m::@check blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%ok : i1)
    return
  }
}
