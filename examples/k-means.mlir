// The update step of k-means: each point is added to the sum of its cluster and
// counted. The new centre of cluster c is sums[c] / counts[c].
//
//   atomic-run examples/k-means.mlir --reassociate --grid 1 --block 64 \
//     --arg 2x2xf32=0 --arg 2xi32=0 --arg 3x2xf32=1,2,3,4,5,6 --arg 3xi32=0,1,0 \
//     --print 0 --print 1

gpu.module @kernels {
  gpu.func @update(%sums: memref<?x?xf32>, %counts: memref<?xi32>,
                   %points: memref<?x?xf32>, %labels: memref<?xi32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %one = arith.constant 1 : i32
    %i = gpu.global_id x
    %n = memref.dim %points, %c0 : memref<?x?xf32>
    %inside = arith.cmpi ult, %i, %n : index
    scf.if %inside {
      %label = memref.load %labels[%i] : memref<?xi32>
      %cluster = arith.index_cast %label : i32 to index
      %features = memref.dim %points, %c1 : memref<?x?xf32>
      scf.for %d = %c0 to %features step %c1 {
        %v = memref.load %points[%i, %d] : memref<?x?xf32>
        %old_sum = gpuatomic.modify addf %v, %sums[%cluster, %d] : f32, memref<?x?xf32>
      }
      %old_count = gpuatomic.modify addi %one, %counts[%cluster] : i32, memref<?xi32>
    }
    gpu.return
  }
}
