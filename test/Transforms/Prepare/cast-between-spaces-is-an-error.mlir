// RUN: atomic-opt %s --gpuatomic-prepare-kernels=target=sm_90 --verify-diagnostics -o /dev/null

!shared = memref<4xi32, #gpu.address_space<workgroup>>
!global = memref<4xi32, #gpu.address_space<global>>

gpu.module @kernels {
  gpu.func @kernel(%p: !llvm.ptr<1>) workgroup(%tile: !shared) kernel {
    // expected-error @+2 {{cannot cast from global memory to workgroup memory}}
    // expected-note @+1 {{cast to generic memory}}
    %0 = llvm.addrspacecast %p : !llvm.ptr<1> to !llvm.ptr<3>

    %generic = memref.memory_space_cast %tile : !shared to memref<4xi32>
    %back = memref.memory_space_cast %generic : memref<4xi32> to !shared
    // expected-error @+2 {{cannot cast from workgroup memory to global memory}}
    // expected-note @+1 {{cast to generic memory}}
    %1 = memref.memory_space_cast %generic : memref<4xi32> to !global
    gpu.return
  }
}
