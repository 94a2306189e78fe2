// RUN: atomic-opt %s --split-input-file --gpuatomic-exact-sum --verify-diagnostics -o /dev/null

gpu.module @kernels attributes {gpuatomic.target = #gpuatomic.target<"sm_90">} {
  gpu.func @product(%m: memref<f32>, %v: f32) kernel {
    // expected-error @+1 {{cannot be made reproducible: only a sum can be exact}}
    %old = gpuatomic.modify mulf %v, %m[] reproducible : f32, memref<f32>
    gpu.return
  }
}

// -----

gpu.module @kernels attributes {gpuatomic.target = #gpuatomic.target<"sm_90">} {
  gpu.func @old_value(%m: memref<f32>, %v: f32) kernel {
    // expected-error @+1 {{its old value is used}}
    %old = gpuatomic.modify addf %v, %m[] reproducible : f32, memref<f32>
    %next = arith.addf %old, %v : f32
    gpu.return
  }
}

// -----

gpu.module @kernels attributes {gpuatomic.target = #gpuatomic.target<"sm_90">} {
  gpu.func @read_back(%m: memref<f32>, %v: f32) kernel {
    // expected-error @+1 {{the kernel also reads or writes the buffer}}
    %old = gpuatomic.modify addf %v, %m[] reproducible : f32, memref<f32>
    // expected-note @+1 {{the other access is here}}
    %seen = memref.load %m[] : memref<f32>
    gpu.return
  }
}

// -----

gpu.module @kernels attributes {gpuatomic.target = #gpuatomic.target<"sm_90">} {
  gpu.func @shared(%v: f32) workgroup(%m: memref<f32, 3>) kernel {
    // expected-error @+1 {{the sum may be in workgroup memory}}
    %old = gpuatomic.modify addf %v, %m[] reproducible : f32, memref<f32, 3>
    gpu.return
  }
}

// -----

gpu.module @kernels attributes {gpuatomic.target = #gpuatomic.target<"sm_90">} {
  gpu.func @pointer(%p: !llvm.ptr<1>, %v: f32) kernel {
    // expected-error @+1 {{must be in one memref argument of the kernel}}
    %old = gpuatomic.modify addf %v, %p reproducible : f32, !llvm.ptr<1>
    gpu.return
  }
}

// -----

gpu.module @kernels attributes {gpuatomic.target = #gpuatomic.target<"vulkan">} {
  gpu.func @no_wide_limbs(%m: memref<f32>, %v: f32) kernel {
    // expected-error @+1 {{an exact sum needs 64-bit atomics in global memory, which vulkan lacks}}
    %old = gpuatomic.modify addf %v, %m[] reproducible : f32, memref<f32>
    gpu.return
  }
}
