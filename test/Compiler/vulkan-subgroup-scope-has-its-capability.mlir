// RUN: atomic-compile %s --target vulkan --emit spirv -o - | spirv-dis | FileCheck %s

// CHECK: OpCapability GroupNonUniform{{$}}
gpu.module @kernels {
  gpu.func @count(%cell: memref<i32>, %v: i32) kernel {
    %old = gpuatomic.modify addi %v, %cell[] scope(subgroup) : i32, memref<i32>
    gpu.return
  }
}
