// DEFINE: %{target} = "format": 1, "api": "vulkan", "version": 15, "subgroup": {"max_size": 32, "vote": true, "ballot": true, "shuffle": true
// RUN: atomic-compile %s --target '{%{target}, "maximal_reconvergence": true}}' --emit spirv -o - | spirv-dis | FileCheck %s
// RUN: atomic-compile %s --target '{%{target}}}' --emit spirv -o - | spirv-dis | not grep -E 'NonUniform|Reconverge'

// CHECK: OpExtension "SPV_KHR_maximal_reconvergence"
// CHECK: MaximallyReconvergesKHR
// CHECK: OpGroupNonUniformShuffle
gpu.module @kernels {
  gpu.func @claim(%next: memref<i32>, %slots: memref<?xi32>, %v: i32) kernel {
    %i = gpu.global_id x
    %old = gpuatomic.modify addi %v, %next[] : i32, memref<i32>
    memref.store %old, %slots[%i] : memref<?xi32>
    gpu.return
  }
}
