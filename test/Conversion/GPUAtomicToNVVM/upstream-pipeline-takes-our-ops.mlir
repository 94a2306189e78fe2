// RUN: atomic-opt %s --gpu-lower-to-nvvm-pipeline='cubin-chip=sm_80 cubin-features=+ptx80 cubin-format=isa' | FileCheck %s

module attributes {gpu.container_module} {
  gpu.module @kernels {
    // CHECK: .entry native
    // CHECK-SAME: atom.acq_rel.cta.global.add.f32
    gpu.func @native(%m: memref<?xf32>, %v: f32) kernel {
      %i = gpu.global_id x
      %old = gpuatomic.modify addf %v, %m[%i] scope(workgroup) order(acq_rel) : f32, memref<?xf32>
      gpu.return
    }

    // CHECK-SAME: .entry loop
    // CHECK-SAME: mul.rn.f32
    // CHECK-SAME: atom.relaxed.gpu.global.cas.b32
    gpu.func @loop(%m: memref<?xf32>, %v: f32) kernel {
      %i = gpu.global_id x
      %old = gpuatomic.modify mulf %v, %m[%i] : f32, memref<?xf32>
      gpu.return
    }

    // CHECK-SAME: .entry masked_word
    // CHECK-SAME: atom.relaxed.gpu.shared.cas.b32
    gpu.func @masked_word(%v: i8) workgroup(%tile: memref<64xi8, #gpu.address_space<workgroup>>) kernel {
      %i = gpu.thread_id x
      %old = gpuatomic.modify addi %v, %tile[%i] : i8, memref<64xi8, #gpu.address_space<workgroup>>
      gpu.return
    }
  }
}
