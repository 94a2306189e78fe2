// RUN: atomic-opt %s --convert-memref-to-pointers | FileCheck %s

gpu.module @kernels {
  // CHECK: llvm.mlir.global {{.*}}addr_space = 3
  // CHECK-SAME: alignment = 16 {{.*}} !llvm.array<1 x i64>
  gpu.func @bytes(%i: index) workgroup(%tile: memref<5xi8, #gpu.address_space<workgroup>>) kernel {
    %0 = gpuatomic.load %tile[%i] : i8, memref<5xi8, #gpu.address_space<workgroup>>
    gpu.return
  }
}
