// RUN: atomic-opt %s --convert-memref-to-pointers --verify-diagnostics

gpu.module @kernels {
  gpu.func @nested(%m: memref<i32>, %i: index) kernel {
    // expected-error @+1 {{a kernel cannot keep memrefs in memory}}
    %all = memref.alloca() : memref<2xmemref<i32>>
    memref.store %m, %all[%i] : memref<2xmemref<i32>>
    gpu.return
  }
}
