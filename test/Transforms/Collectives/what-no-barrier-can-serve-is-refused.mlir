// RUN: not atomic-compile %s --kernel loop --target sm_90 -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LOOP
// RUN: not atomic-compile %s --kernel product --target vulkan -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PRODUCT

gpu.module @kernels {
  gpu.func @loop(%out: memref<f32>, %v: f32) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %thread = gpu.thread_id x
    scf.for %i = %c0 to %thread step %c1 {
      // LOOP: :[[@LINE+1]]:14: error: gpu.all_reduce needs a barrier, and only some threads
      %sum = gpu.all_reduce add %v {} : (f32) -> f32
      memref.store %sum, %out[] : memref<f32>
    }
    gpu.return
  }

  gpu.func @product(%out: memref<f32>, %v: f32) kernel {
    // PRODUCT: :[[@LINE+1]]:12: error: gpu.subgroup_reduce needs subgroup ballots and shuffles
    %all = gpu.subgroup_reduce mul %v : (f32) -> f32
    memref.store %all, %out[] : memref<f32>
    gpu.return
  }
}
