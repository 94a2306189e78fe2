// RUN: not atomic-compile %s --target vulkan -o %t 2>&1 | FileCheck %s --implicit-check-not=error:

gpu.module @kernels {
  func.func @unused(%x: f8E4M3FN) -> f8E4M3FN {
    %0 = arith.negf %x : f8E4M3FN
    return %0 : f8E4M3FN
  }

  gpu.func @op() kernel {
    // CHECK: :[[@LINE+1]]:10: error: 'vector.vscale' cannot be compiled for vulkan
    %0 = vector.vscale
    gpu.return
  }

  gpu.func @other_dialect() kernel {
    // CHECK: :[[@LINE+1]]:5: error: 'spirv.MemoryBarrier' cannot be compiled for vulkan
    spirv.MemoryBarrier <Device>, <AcquireRelease|UniformMemory>
    gpu.return
  }

  gpu.func @api() kernel {
    // CHECK: :[[@LINE+1]]:5: error: 'gpu.printf' cannot be compiled for vulkan
    gpu.printf "hello"
    gpu.return
  }

  gpu.func @type(%x: f32) kernel {
    // CHECK: :[[@LINE+1]]:10: error: 'arith.truncf' {{.*}} with the type 'f8E4M3FN'
    %0 = arith.truncf %x : f32 to f8E4M3FN
    gpu.return
  }

  gpu.func @nibbles_in_memory() kernel {
    // CHECK: :[[@LINE+1]]:10: error: 'memref.alloca' {{.*}} with the type 'memref<4xi4>'
    %0 = memref.alloca() : memref<4xi4>
    gpu.return
  }

  gpu.func @attribute() kernel {
    // CHECK: :[[@LINE+1]]:5: error: 'scf.forall' {{.*}} with the attribute 'mapping'
    scf.forall (%i) in (4) {} {mapping = [#gpu.thread<x>]}
    gpu.return
  }
}
