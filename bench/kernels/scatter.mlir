// out[keys[i]] += values[i]

gpu.module @kernels {
  gpu.func @scatter_f32(%out: memref<?xf32>, %keys: memref<?xi32>, %values: memref<?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %i = gpu.global_id x
    %n = memref.dim %keys, %c0 : memref<?xi32>
    %inside = arith.cmpi ult, %i, %n : index
    scf.if %inside {
      %key = memref.load %keys[%i] : memref<?xi32>
      %cell = arith.index_cast %key : i32 to index
      %v = memref.load %values[%i] : memref<?xf32>
      %old = gpuatomic.modify addf %v, %out[%cell] : f32, memref<?xf32>
    }
    gpu.return
  }

  gpu.func @scatter_f64(%out: memref<?xf64>, %keys: memref<?xi32>, %values: memref<?xf64>) kernel {
    %c0 = arith.constant 0 : index
    %i = gpu.global_id x
    %n = memref.dim %keys, %c0 : memref<?xi32>
    %inside = arith.cmpi ult, %i, %n : index
    scf.if %inside {
      %key = memref.load %keys[%i] : memref<?xi32>
      %cell = arith.index_cast %key : i32 to index
      %v = memref.load %values[%i] : memref<?xf64>
      %old = gpuatomic.modify addf %v, %out[%cell] : f64, memref<?xf64>
    }
    gpu.return
  }
}
