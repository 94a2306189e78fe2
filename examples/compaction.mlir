// Stream compaction: the values above a threshold are packed, in any order, at
// the front of `kept`. The old value of the counter is each one's place, so the
// optimiser reserves many places with one atomic and hands them out by a scan.
//
//   atomic-run examples/compaction.mlir --grid 1 --block 64 \
//     --arg 4xf32=0 --arg 1xi32=0 --arg 4xf32=3,-1,4,-1 --arg f32=0 --print 0 --print 1

gpu.module @kernels {
  gpu.func @compact(%kept: memref<?xf32>, %count: memref<1xi32>,
                    %values: memref<?xf32>, %threshold: f32) kernel {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1 : i32
    %i = gpu.global_id x
    %n = memref.dim %values, %c0 : memref<?xf32>
    %inside = arith.cmpi ult, %i, %n : index
    scf.if %inside {
      %v = memref.load %values[%i] : memref<?xf32>
      %keep = arith.cmpf ogt, %v, %threshold : f32
      scf.if %keep {
        %old = gpuatomic.modify addi %one, %count[%c0] : i32, memref<1xi32>
        %place = arith.index_cast %old : i32 to index
        memref.store %v, %kept[%place] : memref<?xf32>
      }
    }
    gpu.return
  }
}
