// RUN: atomic-compile %s --target sm_90 --emit ptx -o - | FileCheck %s

// CHECK: atom.{{.*}}.add.f64 [[OLD:%rd[0-9]+]]
// CHECK: cvt.u32.u64 %low, [[OLD]]; st.global.b32 {{.*}}, %low;
gpu.module @kernels {
  gpu.func @low_bits(%sum: memref<f64>, %low: memref<i32>, %v: f64) kernel {
    %old = gpuatomic.modify addf %v, %sum[] : f64, memref<f64>
    %bits = arith.bitcast %old : f64 to i64
    %half = arith.trunci %bits : i64 to i32
    memref.store %half, %low[] : memref<i32>
    gpu.return
  }
}
