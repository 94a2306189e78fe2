// RUN: mlir-opt %s --load-dialect-plugin=%lib/GPUAtomicPlugin.so \
// RUN:   --pass-pipeline='builtin.module(gpuatomic-legalize{target=level-zero})' | FileCheck %s
// RUN: mlir-opt %s --load-dialect-plugin=%lib/GPUAtomicPlugin.so --load-pass-plugin=%lib/GPUAtomicPlugin.so \
// RUN:   --pass-pipeline='builtin.module(gpuatomic-lower-to-spirv{target=vulkan})' | FileCheck %s --check-prefix=SPIRV
// RUN: mlir-opt %s --load-dialect-plugin=%lib/GPUAtomicPlugin.so \
// RUN:   --pass-pipeline='builtin.module(gpu.module(convert-gpu-to-nvvm))' | FileCheck %s --check-prefix=NVVM

// CHECK: gpuatomic.compare_exchange
// SPIRV: spirv.AtomicCompareExchange
// NVVM: "red.relaxed.gpu.global.add.f32
gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  gpu.func @sum(%total: memref<f32>, %v: f32) kernel {
    %old = gpuatomic.modify addf %v, %total[] : f32, memref<f32>
    gpu.return
  }
}
