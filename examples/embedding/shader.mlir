// For Vulkan. Argument k becomes the storage buffer at set 0, binding k.

module attributes {
  gpu.container_module,
  spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.5, [Shader, Int8, StorageBuffer8BitAccess],
               [SPV_KHR_storage_buffer_storage_class, SPV_KHR_8bit_storage]>,
    api=Vulkan, #spirv.resource_limits<>>
} {
  gpu.module @kernels {
    // Thread i updates cell i mod 5 of each buffer.
    gpu.func @tally(%counts: memref<5xi32>, %sums: memref<5xf32>, %products: memref<5xf32>,
                    %bytes: memref<5xi8>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>} {
      %c5 = arith.constant 5 : index
      %i = gpu.global_id x
      %cell = arith.remui %i, %c5 : index

      // Native on every device.
      %one = arith.constant 1 : i32
      %0 = memref.atomic_rmw addi %one, %counts[%cell] : (i32, memref<5xi32>) -> i32

      // Native with AtomicFloat32AddEXT, and a loop without.
      %half = arith.constant 0.5 : f32
      %1 = gpuatomic.modify addf %half, %sums[%cell] : f32, memref<5xf32>

      // Always a loop, on the bits.
      %two = arith.constant 2.0 : f32
      %2 = gpuatomic.modify mulf %two, %products[%cell] : f32, memref<5xf32>

      // A loop on the word around the byte.
      %three = arith.constant 3 : i8
      %3 = gpuatomic.modify addi %three, %bytes[%cell] : i8, memref<5xi8>
      gpu.return
    }
  }
}
