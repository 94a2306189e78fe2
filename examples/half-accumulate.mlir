// Thread (i, j) adds a[i, j] to every element of row i of `out`, in f16 and
// sequentially consistent. The add is native from sm_70 and a loop before.
// With --reassociate --assume-relaxed, neighbouring elements share one atomic.
//
//   atomic-run examples/half-accumulate.mlir --grid 5,5 --block 10,10 \
//     --arg 50x50xf16=0 --arg 50x50xf16=0.5 --print 0

gpu.module @kernels {
  gpu.func @half_accumulate(%out: memref<?x?xf16>, %a: memref<?x?xf16>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %i = gpu.global_id x
    %j = gpu.global_id y
    %rows = memref.dim %a, %c0 : memref<?x?xf16>
    %columns = memref.dim %a, %c1 : memref<?x?xf16>
    %is_row = arith.cmpi ult, %i, %rows : index
    %is_column = arith.cmpi ult, %j, %columns : index
    %inside = arith.andi %is_row, %is_column : i1
    scf.if %inside {
      %v = memref.load %a[%i, %j] : memref<?x?xf16>
      %width = memref.dim %out, %c1 : memref<?x?xf16>
      scf.for %k = %c0 to %width step %c1 {
        %old = gpuatomic.modify addf %v, %out[%i, %k] order(seq_cst) : f16, memref<?x?xf16>
      }
    }
    gpu.return
  }
}
