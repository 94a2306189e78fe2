// total[0] += values[i]

gpu.module @kernels {
  gpu.func @sum_f32(%total: memref<1xf32>, %values: memref<?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %i = gpu.global_id x
    %n = memref.dim %values, %c0 : memref<?xf32>
    %inside = arith.cmpi ult, %i, %n : index
    scf.if %inside {
      %v = memref.load %values[%i] : memref<?xf32>
      %old = gpuatomic.modify addf %v, %total[%c0] : f32, memref<1xf32>
    }
    gpu.return
  }

  gpu.func @sum_f64(%total: memref<1xf64>, %values: memref<?xf64>) kernel {
    %c0 = arith.constant 0 : index
    %i = gpu.global_id x
    %n = memref.dim %values, %c0 : memref<?xf64>
    %inside = arith.cmpi ult, %i, %n : index
    scf.if %inside {
      %v = memref.load %values[%i] : memref<?xf64>
      %old = gpuatomic.modify addf %v, %total[%c0] : f64, memref<1xf64>
    }
    gpu.return
  }
}
