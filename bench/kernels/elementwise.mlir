// out[i] += values[i]: no two threads share a cell.

gpu.module @kernels {
  gpu.func @elementwise(%out: memref<?xf32>, %values: memref<?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %i = gpu.global_id x
    %n = memref.dim %values, %c0 : memref<?xf32>
    %inside = arith.cmpi ult, %i, %n : index
    scf.if %inside {
      %v = memref.load %values[%i] : memref<?xf32>
      %old = gpuatomic.modify addf %v, %out[%i] : f32, memref<?xf32>
    }
    gpu.return
  }
}
