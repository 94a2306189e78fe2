// RUN: atomic-opt %s --convert-gpu-to-spirv-with-atomics | FileCheck %s
// RUN: not atomic-opt %s --convert-gpuatomic-to-upstream 2>&1 | FileCheck %s --check-prefix=BEFORE

// CHECK-COUNT-2: spirv.GlobalVariable {{.*}} bind(0, 0) {aliased}
// CHECK: spirv.AtomicCompareExchange
// BEFORE: use convert-gpu-to-spirv-with-atomics
module attributes {spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @m {
    gpu.func @add(%sums: memref<4xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
      %i = gpu.thread_id x
      %v = arith.constant 1.0 : f32
      %0 = gpuatomic.modify addf %v, %sums[%i] : f32, memref<4xf32>
      gpu.return
    }
  }
}
