// RUN: echo '{"format": 1, "name": "some", "api": "vulkan", "version": 15, "f16": true, "atomics": {"add.f16x2": "native", "add.f16x4": "native"}}' > %t.json
// RUN: atomic-compile %s --target %t.json --emit spirv -o - | spirv-dis | FileCheck %s
// RUN: not atomic-compile %s --target intel-xe-hpc --atomics add.f16x2 -o %t 2>&1 | FileCheck %s --check-prefix=KERNEL

// CHECK: OpCapability AtomicFloat16VectorNV
// CHECK: OpExtension "SPV_NV_shader_atomic_fp16_vector"
// CHECK: OpAtomicFAddEXT %v4half
// KERNEL: only Vulkan's SPIR-V has the instruction 'add.f16x2'
gpu.module @kernels {
  gpu.func @add(%out: memref<?xf16>, %values: memref<?xf16>) kernel {
    %i = gpu.global_id x
    %v = memref.load %values[%i] : memref<?xf16>
    %old = gpuatomic.modify addf %v, %out[%i] : f16, memref<?xf16>
    gpu.return
  }
}
