// RUN: atomic-opt %s --gpuatomic-lower-to-spirv=target=vulkan \
// RUN:   | FileCheck %s --implicit-check-not=Div --implicit-check-not=UMod

// NVIDIA's driver confuses 64-bit divisions by one constant. Only a GPU shows that.

// CHECK: spirv.UDiv %{{.*}} : i32
// CHECK: %[[FIRST:.*]] = spirv.BitwiseXor
// CHECK: spirv.UDiv %{{.*}}, %[[FIRST]] : i64
// CHECK: spirv.UDiv %{{.*}} : i32
// CHECK: %[[SECOND:.*]] = spirv.BitwiseXor
// CHECK: spirv.UDiv %{{.*}}, %[[SECOND]] : i64
gpu.module @kernels {
  gpu.func @keys(%cells: memref<2xi64>, %a: i64, %b: i64) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %three = arith.constant 3 : i64
    %first = arith.remui %a, %three : i64
    %second = arith.divsi %b, %three : i64
    memref.store %first, %cells[%c0] : memref<2xi64>
    memref.store %second, %cells[%c1] : memref<2xi64>
    gpu.return
  }
}
