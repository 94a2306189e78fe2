// RUN: atomic-compile %s --target sm_90 --emit ptx -o - | FileCheck %s

// Two adds in one instruction
// At `-O2`, two adds to adjacent cells become one instruction.

gpu.module @kernels {
  gpu.func @pair(%sums: memref<?x2xf32>, %rows: memref<?xindex>, %x: f32, %y: f32) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %i = gpu.global_id x
    %row = memref.load %rows[%i] : memref<?xindex>
    %0 = gpuatomic.modify addf %x, %sums[%row, %c0] : f32, memref<?x2xf32>
    %1 = gpuatomic.modify addf %y, %sums[%row, %c1] : f32, memref<?x2xf32>
    gpu.return
  }
}

// If the cells are adjacent and aligned.
// CHECK:         red.relaxed.gpu.global.add.v2.f32 {{.*}}
// Otherwise.
// CHECK-COUNT-2: red.relaxed.gpu.global.add.f32 {{.*}}
