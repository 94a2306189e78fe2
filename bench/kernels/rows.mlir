// out[keys[row], column] += values[row, column], with one thread for each element.

gpu.module @kernels {
  gpu.func @rows_f16(%out: memref<?x?xf16>, %keys: memref<?xi32>, %values: memref<?x?xf16>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %i = gpu.global_id x
    %n = memref.dim %values, %c0 : memref<?x?xf16>
    %width = memref.dim %values, %c1 : memref<?x?xf16>
    %row = arith.divui %i, %width : index
    %column = arith.remui %i, %width : index
    %inside = arith.cmpi ult, %row, %n : index
    scf.if %inside {
      %key = memref.load %keys[%row] : memref<?xi32>
      %to = arith.index_cast %key : i32 to index
      %v = memref.load %values[%row, %column] : memref<?x?xf16>
      %old = gpuatomic.modify addf %v, %out[%to, %column] : f16, memref<?x?xf16>
    }
    gpu.return
  }

  gpu.func @rows_bf16(%out: memref<?x?xbf16>, %keys: memref<?xi32>, %values: memref<?x?xbf16>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %i = gpu.global_id x
    %n = memref.dim %values, %c0 : memref<?x?xbf16>
    %width = memref.dim %values, %c1 : memref<?x?xbf16>
    %row = arith.divui %i, %width : index
    %column = arith.remui %i, %width : index
    %inside = arith.cmpi ult, %row, %n : index
    scf.if %inside {
      %key = memref.load %keys[%row] : memref<?xi32>
      %to = arith.index_cast %key : i32 to index
      %v = memref.load %values[%row, %column] : memref<?x?xbf16>
      %old = gpuatomic.modify addf %v, %out[%to, %column] : bf16, memref<?x?xbf16>
    }
    gpu.return
  }

  gpu.func @rows_f32(%out: memref<?x?xf32>, %keys: memref<?xi32>, %values: memref<?x?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %i = gpu.global_id x
    %n = memref.dim %values, %c0 : memref<?x?xf32>
    %width = memref.dim %values, %c1 : memref<?x?xf32>
    %row = arith.divui %i, %width : index
    %column = arith.remui %i, %width : index
    %inside = arith.cmpi ult, %row, %n : index
    scf.if %inside {
      %key = memref.load %keys[%row] : memref<?xi32>
      %to = arith.index_cast %key : i32 to index
      %v = memref.load %values[%row, %column] : memref<?x?xf32>
      %old = gpuatomic.modify addf %v, %out[%to, %column] : f32, memref<?x?xf32>
    }
    gpu.return
  }
}
