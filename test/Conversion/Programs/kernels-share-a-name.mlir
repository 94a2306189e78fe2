// RUN: atomic-opt %s --convert-linalg-to-parallel-loops --gpu-map-parallel-loops --convert-parallel-loops-to-gpu -o %t.mlir
// RUN: atomic-compile %t.mlir --target sm_90 -O0 --emit ptx -o - | FileCheck %s --check-prefix=BOTH
// RUN: atomic-opt %t.mlir --gpuatomic-lower-to-nvvm=target=sm_90 | FileCheck %s --check-prefix=LOWERED
// RUN: not atomic-compile %t.mlir --target sm_90 --kernel mean_kernel -o %t.gab 2>&1 | FileCheck %s --check-prefix=CHOOSE
// RUN: atomic-compile %t.mlir --target sm_90 -O0 --kernel mean_kernel_0::mean_kernel --emit ptx -o - \
// RUN:   | FileCheck %s --check-prefix=ONE --implicit-check-not=.entry

// BOTH-COUNT-2: .entry mean_kernel
// LOWERED-COUNT-2: llvm.func @mean_kernel(
// CHOOSE: several kernels are named 'mean_kernel'
// CHOOSE-SAME: mean_kernel::mean_kernel{{.*}}mean_kernel_0::mean_kernel
// ONE: .entry mean_kernel
// ONE: add.f32
func.func @mean(%sums: memref<?xf32>, %keys: memref<?xindex>, %v: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  linalg.fill ins(%v : f32) outs(%sums : memref<?xf32>)
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %key = memref.load %keys[%i] : memref<?xindex>
    %old = memref.atomic_rmw addf %v, %sums[%key] : (f32, memref<?xf32>) -> f32
    scf.reduce
  }
  return
}
