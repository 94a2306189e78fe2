// RUN: atomic-opt %s --gpuatomic-check-support='target=sm_60 require-native' --split-input-file --verify-diagnostics

func.func @rounding(%x: f32) {
  // expected-error @+1 {{sm_60 rounds to 'bf16' only to nearest even, not toward_zero}}
  %0 = arith.truncf %x toward_zero : f32 to bf16
  %1 = arith.truncf %x to_nearest_even : f32 to bf16
  return
}

// -----

func.func @lanes(%key: i64, %lanes: i32) {
  // expected-error @+1 {{a mask of lanes is an i32 on sm_60}}
  %0 = gpuatomic.active_lanes : i64
  // expected-error @+1 {{match needs subgroup matching, which sm_60 lacks}}
  %1 = gpuatomic.match %key among %lanes : i32
  return
}

// -----

func.func @not_a_sum(%m: memref<i32, 1>, %v: i32) {
  // expected-error @+1 {{muli on i32 needs a loop}}
  %0 = gpuatomic.modify muli %v, %m[] reproducible : i32, memref<i32, 1>
  return
}

// -----

gpu.module @kernels {
  memref.global "private" @table : memref<100000xi32, 3> = uninitialized
  func.func @helper() attributes {no_inline} {
    %0 = memref.get_global @table : memref<100000xi32, 3>
    return
  }
  // expected-error @+1 {{kernel 'large' needs 400000 bytes of workgroup memory}}
  gpu.func @large() kernel {
    func.call @helper() : () -> ()
    gpu.return
  }
}
