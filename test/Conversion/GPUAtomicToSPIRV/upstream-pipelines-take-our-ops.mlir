// RUN: atomic-opt %s --spirv-attach-target='ver=v1.2 caps=Addresses,Int8,Int64,Kernel' --convert-gpuatomic-to-upstream \
// RUN:   | mlir-opt --pass-pipeline='builtin.module(convert-gpu-to-spirv{use-64bit-index=true},gpu.module(spirv.module(spirv-lower-abi-attrs,spirv-update-vce)))' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,KERNEL
// RUN: atomic-opt %s --spirv-attach-target='ver=v1.2 caps=Addresses,Int8,Int64,Kernel' --convert-gpu-to-spirv-with-atomics=use-64bit-index \
// RUN:   | FileCheck %s --check-prefixes=CHECK,KERNEL
// RUN: atomic-opt %s --convert-gpuatomic-to-upstream=target=level-zero \
// RUN:   | mlir-opt --gpu-lower-to-xevm-pipeline='binary-format=isa xegpu-op-level=lane' | FileCheck %s --check-prefix=XEVM

// KERNEL: spirv.func @add(%{{.*}}: !spirv.ptr<!spirv.array<4 x f32>, CrossWorkgroup>, %{{.*}}: !spirv.ptr<!spirv.array<8 x i8>, CrossWorkgroup>, %{{.*}}: f32, %{{.*}}: i8)
// CHECK: spirv.mlir.loop
// CHECK: spirv.AtomicCompareExchange <Device>
// CHECK: spirv.AtomicOr <Device> <Release|
// CHECK: gpu.launch_func @m::@add {{.*}} args(%{{.*}} : memref<4xf32>, %{{.*}} : memref<8xi8>
// XEVM: gpu.binary @m {{.*}}OpAtomicCompareExchange{{.*}}OpAtomicOr
// XEVM: gpu.launch_func
module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @add(%sums: memref<4xf32>, %flags: memref<8xi8>, %v: f32, %bit: i8) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} {
      %i = gpu.thread_id x
      %0 = gpuatomic.modify addf %v, %sums[%i] : f32, memref<4xf32>
      %1 = gpuatomic.modify ori %bit, %flags[%i] order(release) : i8, memref<8xi8>
      gpu.return
    }
  }
  func.func @main(%sums: memref<4xf32>, %flags: memref<8xi8>, %v: f32, %bit: i8, %n: index) {
    gpu.launch_func @m::@add blocks in (%n, %n, %n) threads in (%n, %n, %n)
        args(%sums : memref<4xf32>, %flags : memref<8xi8>, %v : f32, %bit : i8)
    return
  }
}
