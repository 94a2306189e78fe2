// RUN: atomic-opt %s --gpuatomic-optimize-in-place=target=sm_90 | FileCheck %s --check-prefix=IN-PLACE --implicit-check-not=gpu.func
// RUN: atomic-opt %s --gpuatomic-lower-to-spirv=target=intel-xe-hpc | FileCheck %s --check-prefix=SPIRV
// RUN: atomic-opt %s --gpuatomic-lower-to-nvvm='target=sm_90 atomics=none optimize=false' | FileCheck %s --check-prefix=NVVM --implicit-check-not=llvm.func

// IN-PLACE: gpu.func @sum(%arg0: memref<f32>, %arg1: f32) workgroup(
// IN-PLACE: gpuatomic.active_lanes

// SPIRV: spirv.EXT.AtomicFAdd
// SPIRV-DAG: spirv.EntryPoint "Kernel" @sum_looped
// SPIRV-DAG: spirv.EntryPoint "Kernel" @sum{{$}}

// NVVM: llvm.func @sum({{.*}}nvvm.kernel
// NVVM: "atom.relaxed.gpu.global.cas.b32
gpu.module @kernels {
  gpu.func @sum(%total: memref<f32>, %v: f32) kernel {
    %old = gpuatomic.modify addf %v, %total[] fastmath<reassoc> : f32, memref<f32>
    gpu.return
  }
}
