// RUN: atomic-opt %s --gpuatomic-lower-to-nvvm=target=sm_90 --nvvm-attach-target=chip=sm_90 -o %t.mlir
// RUN: mlir-opt %t.mlir --gpu-to-llvm --reconcile-unrealized-casts | FileCheck %s --implicit-check-not=gpuatomic.
// RUN: atomic-opt %s --gpuatomic-lower-to-spirv=target=level-zero | FileCheck %s --check-prefix=SPIRV

module attributes {gpu.container_module} {
  gpu.module @kernels {
    // CHECK: llvm.func @add(%{{.*}}: !llvm.ptr<1>, %{{.*}}: i64, %{{.*}}: i64, %{{.*}}: i16, %{{.*}}: i8)
    // SPIRV: spirv.func @add(
    // SPIRV: func.func @add(%{{.*}}: !llvm.ptr<1>, %{{.*}}: i64, %{{.*}}: i64, %{{.*}}: i16, %{{.*}}: i8)
    gpu.func @add(%cells: memref<?xf16, strided<[?], offset: ?>>, %v: f16, %flag: i1) kernel {
      %i = gpu.global_id x
      %old = gpuatomic.modify addf %v, %cells[%i] : f16, memref<?xf16, strided<[?], offset: ?>>
      gpu.return
    }
  }
  // The host computes in a type that level-zero lacks.
  func.func @main(%cells: memref<?xf16, strided<[?], offset: ?>>, %wide: f64, %flag: i1, %n: index) {
    %twice = arith.addf %wide, %wide : f64
    %v = arith.truncf %twice : f64 to f16
    // CHECK: gpu.launch_func @kernels::@add {{.*}} args(%{{.*}} : !llvm.ptr<1>, %{{.*}} : i64, %{{.*}} : i64, %{{.*}} : i16, %{{.*}} : i8)
    gpu.launch_func @kernels::@add blocks in (%n, %n, %n) threads in (%n, %n, %n)
        args(%cells : memref<?xf16, strided<[?], offset: ?>>, %v : f16, %flag : i1)
    return
  }
}
