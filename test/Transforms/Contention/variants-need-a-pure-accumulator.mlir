// RUN: atomic-opt %s --gpuatomic-plan-launches=target=sm_90 | FileCheck %s --implicit-check-not=workgroup

// No variant of these privatises anything in workgroup memory.
// CHECK: gpu.func @has_a_fence
gpu.module @kernels {
  gpu.func @buffer_is_read(%m: memref<?xi32>, %v: i32, %n: index) kernel {
    %old = gpuatomic.modify addi %v, %m[%n] : i32, memref<?xi32>
    %seen = memref.load %m[%n] : memref<?xi32>
    gpu.return
  }

  gpu.func @old_value_is_used(%m: memref<?xi32>, %v: i32, %n: index, %out: memref<i32>) kernel {
    %old = gpuatomic.modify addi %v, %m[%n] : i32, memref<?xi32>
    memref.store %old, %out[] : memref<i32>
    gpu.return
  }

  gpu.func @ordered(%m: memref<?xi32>, %v: i32, %n: index) kernel {
    %old = gpuatomic.modify addi %v, %m[%n] order(release) : i32, memref<?xi32>
    gpu.return
  }

  gpu.func @each_step_rounds(%m: memref<?xf32>, %v: f32, %n: index) kernel {
    %old = gpuatomic.modify addf %v, %m[%n] : f32, memref<?xf32>
    gpu.return
  }

  gpu.func @two_kinds(%m: memref<?xi32>, %v: i32, %n: index) kernel {
    scf.for %i = %n to %n step %n {
      %old = gpuatomic.modify addi %v, %m[%n] : i32, memref<?xi32>
      %also = gpuatomic.modify maxs %v, %m[%n] : i32, memref<?xi32>
    }
    gpu.return
  }

  gpu.func @may_wait_on_a_flag(%m: memref<?xi32>, %v: i32, %n: index, %flag: memref<i32>) kernel {
    %seen = gpuatomic.load %flag[] : i32, memref<i32>
    %old = gpuatomic.modify addi %v, %m[%n] : i32, memref<?xi32>
    gpu.return
  }

  gpu.func @has_a_fence(%m: memref<?xi32>, %v: i32, %n: index) kernel {
    %old = gpuatomic.modify addi %v, %m[%n] : i32, memref<?xi32>
    gpuatomic.fence order(release)
    gpu.return
  }
}
