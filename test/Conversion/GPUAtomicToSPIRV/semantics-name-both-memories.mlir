// RUN: atomic-opt %s --gpuatomic-lower-to-spirv='target=level-zero optimize=false' | FileCheck %s --check-prefixes=CHECK,KERNEL
// RUN: atomic-opt %s --gpuatomic-lower-to-spirv='target=vulkan optimize=false' | FileCheck %s --check-prefixes=CHECK,SHADER

// KERNEL: spirv.module {{.*}}Physical64 OpenCL
// SHADER: spirv.module {{.*}}PhysicalStorageBuffer64 Vulkan
gpu.module @kernels {
  gpu.func @orders(%m: memref<i32>, %v: i32) kernel {
    // CHECK: spirv.AtomicOr <Workgroup> <None>
    %0 = gpuatomic.modify ori %v, %m[] scope(workgroup) : i32, memref<i32>
    // KERNEL: spirv.AtomicIAdd <Device> <Release|WorkgroupMemory|CrossWorkgroupMemory>
    // SHADER: spirv.AtomicIAdd <Device> <Release|UniformMemory|WorkgroupMemory|MakeAvailable>
    %1 = gpuatomic.modify addi %v, %m[] order(release) : i32, memref<i32>
    // CHECK: spirv.AtomicCompareExchange <Device> <AcquireRelease|{{.*}}> <Acquire|{{.*}}>
    %2:2 = gpuatomic.compare_exchange %v, %v, %m[] order(acq_rel) : i32, memref<i32>
    // CHECK: spirv.AtomicCompareExchange <Device> <Release|{{.*}}> <None>
    %3:2 = gpuatomic.compare_exchange %v, %v, %m[] order(release) : i32, memref<i32>
    // KERNEL: spirv.ControlBarrier {{.*}}WorkgroupMemory|CrossWorkgroupMemory>
    // SHADER: spirv.ControlBarrier {{.*}}UniformMemory|WorkgroupMemory
    gpu.barrier
    gpu.return
  }
}
