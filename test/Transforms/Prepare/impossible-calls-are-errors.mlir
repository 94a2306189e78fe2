// RUN: atomic-opt %s --split-input-file --gpuatomic-prepare-kernels=target=sm_90 --verify-diagnostics -o /dev/null

gpu.module @recursion {
  func.func @even() attributes {no_inline} {
    func.call @odd() : () -> ()
    return
  }
  func.func @odd() {
    // expected-error @+1 {{the call to 'even' is recursive, which a GPU kernel cannot be}}
    func.call @even() : () -> ()
    return
  }
  gpu.func @kernel() kernel {
    func.call @even() : () -> ()
    gpu.return
  }
}

// -----

gpu.module @no_body {
  func.func private @elsewhere()
  gpu.func @kernel() kernel {
    // expected-error @+1 {{the call to 'elsewhere' has no function body to run}}
    func.call @elsewhere() : () -> ()
    gpu.return
  }
}
