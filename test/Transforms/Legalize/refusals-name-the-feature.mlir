// RUN: atomic-opt %s --split-input-file --gpuatomic-check-support=target=vulkan --verify-diagnostics -o /dev/null

func.func @every_op_is_reported(%x: f64, %n: i64, %k: i32, %p: !llvm.ptr<3>, %q: !llvm.ptr) {
  // expected-error @+2 {{addf on f64 needs f64 arithmetic, which vulkan lacks}}
  // expected-note @+1 {{accumulate in f32}}
  %0 = gpuatomic.modify addf %x, %p : f64, !llvm.ptr<3>
  // expected-error @+2 {{store on i64 needs 64-bit atomics in workgroup memory, which vulkan lacks}}
  // expected-note @+1 {{list int64 in --atomics}}
  gpuatomic.store %n, %p : i64, !llvm.ptr<3>
  // expected-error @+2 {{addi on i32 needs generic pointers, which vulkan lacks}}
  // expected-note @+1 {{give the pointer's type a space}}
  %1 = gpuatomic.modify addi %k, %q : i32, !llvm.ptr
  // expected-error @+2 {{fence needs system scope, which vulkan lacks}}
  // expected-note @+1 {{use scope(device)}}
  gpuatomic.fence scope(system) order(release)
  // expected-warning @+1 {{vulkan has no seq_cst; this load is acq_rel between barriers}}
  %2 = gpuatomic.load %p order(seq_cst) : i32, !llvm.ptr<3>
  return
}

// -----

func.func @ordinary_f64(%x: f32) -> f64 {
  // expected-error @+1 {{arith.extf needs f64 arithmetic, which vulkan lacks}}
  %wide = arith.extf %x : f32 to f64
  return %wide : f64
}

// -----

gpu.module @kernels {
  // expected-error @+1 {{kernel 'large' needs 16400 bytes of workgroup memory, but vulkan has 16384}}
  gpu.func @large() workgroup(%tile: memref<4100xi32, #gpu.address_space<workgroup>>) kernel {
    gpu.return
  }
}
