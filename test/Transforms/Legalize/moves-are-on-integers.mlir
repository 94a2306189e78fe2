// RUN: atomic-opt %s --gpuatomic-legalize='target=intel-xe-hpc index-bitwidth=32' | FileCheck %s --implicit-check-not=scf.while

// CHECK: gpuatomic.load %arg0 order(acquire) view(bits) : i64
// CHECK: gpuatomic.modify assign {{.*}} view(bits) : i32
// CHECK: gpuatomic.compare_exchange {{.*}} view(bits) : i64
// CHECK: gpuatomic.modify addi {{.*}} view(bits) : i32
func.func @move(%p: !llvm.ptr<1>, %x: f32, %z: complex<f32>, %i: index) {
  %0 = gpuatomic.load %p order(acquire) : f64, !llvm.ptr<1>
  %1 = gpuatomic.modify assign %x, %p : f32, !llvm.ptr<1>
  %2:2 = gpuatomic.compare_exchange %z, %z, %p : complex<f32>, !llvm.ptr<1>
  %3 = gpuatomic.modify addi %i, %p : index, !llvm.ptr<1>
  return
}
