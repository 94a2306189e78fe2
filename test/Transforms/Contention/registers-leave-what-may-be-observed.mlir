// RUN: atomic-opt %s > %t
// RUN: atomic-opt %s --gpuatomic-accumulate-in-registers=target=sm_90 | diff %t -

gpu.module @kernels {
  gpu.func @address_varies(%m: memref<?xi32>, %v: i32, %n: index) kernel {
    %c1 = arith.constant 1 : index
    scf.for %i = %c1 to %n step %c1 {
      %old = gpuatomic.modify addi %v, %m[%i] : i32, memref<?xi32>
    }
    gpu.return
  }

  gpu.func @ordered(%m: memref<?xi32>, %v: i32, %n: index) kernel {
    %c1 = arith.constant 1 : index
    scf.for %i = %c1 to %n step %c1 {
      %old = gpuatomic.modify addi %v, %m[%n] order(release) : i32, memref<?xi32>
    }
    gpu.return
  }

  gpu.func @old_value_is_used(%m: memref<?xi32>, %v: i32, %n: index) kernel {
    %c1 = arith.constant 1 : index
    scf.for %i = %c1 to %n step %c1 {
      %old = gpuatomic.modify addi %v, %m[%n] : i32, memref<?xi32>
      %next = arith.addi %old, %v : i32
    }
    gpu.return
  }

  gpu.func @each_step_rounds(%m: memref<f32>, %v: f32, %n: index) kernel {
    %c1 = arith.constant 1 : index
    scf.for %i = %c1 to %n step %c1 {
      %old = gpuatomic.modify addf %v, %m[] : f32, memref<f32>
    }
    gpu.return
  }

  gpu.func @arguments_may_overlap(%m: memref<?xi32>, %other: memref<?xi32>, %n: index) kernel {
    %c1 = arith.constant 1 : index
    scf.for %i = %c1 to %n step %c1 {
      %v = memref.load %other[%i] : memref<?xi32>
      %old = gpuatomic.modify addi %v, %m[%n] : i32, memref<?xi32>
    }
    gpu.return
  }

  gpu.func @loop_synchronises(%m: memref<?xi32>, %v: i32, %n: index) kernel {
    %c1 = arith.constant 1 : index
    scf.for %i = %c1 to %n step %c1 {
      %old = gpuatomic.modify addi %v, %m[%n] : i32, memref<?xi32>
      gpu.barrier
    }
    gpu.return
  }

  gpu.func @two_kinds(%m: memref<?xi32>, %v: i32, %n: index) kernel {
    %c1 = arith.constant 1 : index
    scf.for %i = %c1 to %n step %c1 {
      %old = gpuatomic.modify addi %v, %m[%n] : i32, memref<?xi32>
      %also = gpuatomic.modify maxs %v, %m[%n] : i32, memref<?xi32>
    }
    gpu.return
  }
}
