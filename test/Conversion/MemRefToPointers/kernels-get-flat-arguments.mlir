// RUN: atomic-opt %s --convert-memref-to-pointers | FileCheck %s

gpu.module @kernels {
  // A pointer, the two sizes, and the stride that is not known.
  // CHECK: gpu.func @strided(%arg0: !llvm.ptr<1>, %arg1: i64, %arg2: i64, %arg3: i64)
  // CHECK: gpuatomic.load {{.*}} : f32, !llvm.ptr
  gpu.func @strided(%m: memref<?x?xf32, strided<[?, 1]>>) kernel {
    %i = gpu.global_id x
    %0 = gpuatomic.load %m[%i, %i] : f32, memref<?x?xf32, strided<[?, 1]>>
    gpu.return
  }

  // CHECK: gpu.func @scalars(%arg0: i8, %arg1: i16, %arg2: i64, %arg3: f32)
  gpu.func @scalars(%flag: i1, %half: f16, %i: index, %x: f32) kernel {
    gpu.return
  }
}
