// The spirv dialect has no atomic load, store or float maximum. By default the patterns write only
// what upstream can serialise. The compiler asks for placeholders, and gets the instructions.

// RUN: atomic-opt %s --gpuatomic-lower-to-spirv='target=intel-xe-hpc optimize=false' | FileCheck %s --implicit-check-not=FunctionCall
// RUN: atomic-compile %s --target intel-xe-hpc -O0 --emit spirv -o - | spirv-dis | FileCheck %s --check-prefix=BINARY --implicit-check-not=Import

gpu.module @kernels {
  gpu.func @kernel(%m: memref<f32>) kernel {
    // CHECK: spirv.AtomicOr
    // BINARY: OpAtomicLoad
    %v = gpuatomic.load %m[] : f32, memref<f32>
    // CHECK: spirv.AtomicExchange
    // BINARY: OpAtomicStore
    gpuatomic.store %v, %m[] : f32, memref<f32>
    // CHECK: spirv.AtomicSMax
    // BINARY: OpAtomicFMaxEXT
    %old = gpuatomic.modify maxnumf %v, %m[] : f32, memref<f32>
    gpu.return
  }
}
