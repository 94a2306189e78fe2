// RUN: atomic-opt %s > %t
// RUN: atomic-opt %s --gpuatomic-pack-loops=target=sm_90 | diff %t -

gpu.module @kernels {
  gpu.func @cells_are_not_adjacent(%m: memref<?xf32>, %v: f32, %n: index) kernel {
    %c1 = arith.constant 1 : index
    scf.for %i = %c1 to %n step %n {
      %old = gpuatomic.modify addf %v, %m[%i] : f32, memref<?xf32>
    }
    gpu.return
  }

  gpu.func @ordered(%m: memref<?xf32>, %v: f32, %n: index) kernel {
    %c1 = arith.constant 1 : index
    scf.for %i = %c1 to %n step %c1 {
      %old = gpuatomic.modify addf %v, %m[%i] order(release) : f32, memref<?xf32>
    }
    gpu.return
  }

  gpu.func @old_value_is_used(%m: memref<?xf32>, %v: f32, %n: index) kernel {
    %c1 = arith.constant 1 : index
    scf.for %i = %c1 to %n step %c1 {
      %old = gpuatomic.modify addf %v, %m[%i] : f32, memref<?xf32>
      %next = arith.addf %old, %v : f32
    }
    gpu.return
  }

  gpu.func @vector_add_flushes(%m: memref<?xf32>, %v: f32, %n: index) kernel {
    %c1 = arith.constant 1 : index
    scf.for %i = %c1 to %n step %c1 {
      %old = gpuatomic.modify addf %v, %m[%i] subnormals(preserve) : f32, memref<?xf32>
    }
    gpu.return
  }

  gpu.func @a_load_may_see_the_add(%m: memref<?xf32>, %other: memref<?xf32>, %n: index) kernel {
    %c1 = arith.constant 1 : index
    scf.for %i = %c1 to %n step %c1 {
      %v = memref.load %other[%i] : memref<?xf32>
      %old = gpuatomic.modify addf %v, %m[%i] : f32, memref<?xf32>
    }
    gpu.return
  }
}
