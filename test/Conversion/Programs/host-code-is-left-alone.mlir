// RUN: atomic-opt %s --convert-memref-to-gpuatomic | FileCheck %s --check-prefixes=HOST,RAISED
// RUN: atomic-opt %s --gpuatomic-lower-to-nvvm=target=sm_90 | FileCheck %s --check-prefixes=HOST,PTX
// RUN: atomic-opt %s --gpuatomic-lower-to-spirv=target=vulkan | FileCheck %s --check-prefix=HOST
// RUN: atomic-opt %s --gpuatomic-optimize-in-place=target=sm_90 | FileCheck %s --check-prefix=HOST
// RUN: atomic-opt %s --gpuatomic-lower-program=target=sm_90 | FileCheck %s --check-prefix=PROGRAM
// RUN: atomic-compile %s --target sm_90 --emit ptx -o - | FileCheck %s --check-prefix=PTX

gpu.module @kernels {
  gpu.func @count(%n: memref<f32>, %v: f32) kernel {
    // RAISED: gpuatomic.modify addf {{.*}}[] order(acq_rel) : f32
    // PTX: atom.acq_rel.gpu
    %a = memref.atomic_rmw addf %v, %n[] : (f32, memref<f32>) -> f32
    // RAISED: gpuatomic.modify addf {{.*}}[] fastmath<reassoc> : f32
    %b = memref.atomic_rmw addf %v, %n[] {gpuatomic.relaxed, gpuatomic.reassociate} : (f32, memref<f32>) -> f32
    gpu.return
  }
}

// HOST: func.func @main
// HOST-NEXT: "myruntime.init"
// HOST-NEXT: memref.atomic_rmw addi
// PROGRAM: gpu.binary @kernels
// PROGRAM: "myruntime.init"
// PROGRAM: llvm.atomicrmw add
func.func @main(%count: memref<i32>, %one: i32) {
  "myruntime.init"() : () -> ()
  %old = memref.atomic_rmw addi %one, %count[] : (i32, memref<i32>) -> i32
  return
}
