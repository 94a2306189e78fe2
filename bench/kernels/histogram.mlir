// bins[keys[i]] += 1

gpu.module @kernels {
  gpu.func @histogram(%bins: memref<?xi32>, %keys: memref<?xi32>) kernel {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1 : i32
    %i = gpu.global_id x
    %n = memref.dim %keys, %c0 : memref<?xi32>
    %inside = arith.cmpi ult, %i, %n : index
    scf.if %inside {
      %key = memref.load %keys[%i] : memref<?xi32>
      %bin = arith.index_cast %key : i32 to index
      %old = gpuatomic.modify addi %one, %bins[%bin] : i32, memref<?xi32>
    }
    gpu.return
  }
}
