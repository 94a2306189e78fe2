// total[0] += values[i], in a loop that strides over the grid.

gpu.module @kernels {
  gpu.func @repeat(%total: memref<1xi32>, %values: memref<?xi32>) kernel {
    %c0 = arith.constant 0 : index
    %first = gpu.global_id x
    %groups = gpu.grid_dim x
    %size = gpu.block_dim x
    %stride = arith.muli %groups, %size : index
    %n = memref.dim %values, %c0 : memref<?xi32>
    scf.for %i = %first to %n step %stride {
      %v = memref.load %values[%i] : memref<?xi32>
      %old = gpuatomic.modify addi %v, %total[%c0] : i32, memref<1xi32>
    }
    gpu.return
  }
}
