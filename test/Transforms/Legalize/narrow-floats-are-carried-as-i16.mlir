// RUN: atomic-opt %s --gpuatomic-emulate-narrow-floats=target=level-zero | FileCheck %s --check-prefixes=CHECK,WITHOUT
// RUN: atomic-opt %s --gpuatomic-emulate-narrow-floats=target=intel-xe-hpc | FileCheck %s --check-prefixes=CHECK,WITH

gpu.module @kernels {
  // CHECK: @brain(%arg0: i16) -> i16
  // CHECK: arith.mulf {{.*}} : f32
  func.func @brain(%x: bf16) -> bf16 {
    %y = arith.mulf %x, %x : bf16
    return %y : bf16
  }

  // WITHOUT: @half(%arg0: i16) -> i16
  // WITH: @half(%arg0: f16) -> f16
  func.func @half(%x: f16) -> f16 {
    %y = arith.mulf %x, %x : f16
    return %y : f16
  }
}
