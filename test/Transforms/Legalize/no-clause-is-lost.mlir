// RUN: atomic-opt %s --gpuatomic-legalize=target=sm_90 --split-input-file --verify-diagnostics

func.func @exact(%m: memref<f32, 1>, %v: f32) {
  // expected-error @+2 {{this op is marked reproducible, which one atomic cannot be}}
  // expected-note @+1 {{run gpuatomic-exact-sum first}}
  %0 = gpuatomic.modify addf %v, %m[] reproducible : f32, memref<f32, 1>
  return
}

// -----

func.func @view(%m: memref<f32, 5>, %v: i32) {
  // expected-error @+1 {{private memory needs no atomics, and takes no view(bits)}}
  %0 = gpuatomic.modify addi %v, %m[] view(bits) : i32, memref<f32, 5>
  return
}
