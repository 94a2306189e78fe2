// RUN: atomic-opt %s --gpuatomic-legalize=target=sm_90 | FileCheck %s

// CHECK-LABEL: @whole
// CHECK: gpuatomic.compare_exchange {{.*}} view(bits) : i64
func.func @whole(%z: complex<f32>, %m: memref<complex<f32>, 1>) {
  %old = gpuatomic.modify addf %z, %m[] : complex<f32>, memref<complex<f32>, 1>
  return
}

// CHECK-LABEL: @by_parts
// CHECK: gpuatomic.modify addf {{.*}} view(real) : f64
// CHECK: gpuatomic.modify addf {{.*}} view(imag) : f64
func.func @by_parts(%z: complex<f64>, %m: memref<complex<f64>, 1>) {
  %old = gpuatomic.modify addf %z, %m[] : complex<f64>, memref<complex<f64>, 1>
  return
}
