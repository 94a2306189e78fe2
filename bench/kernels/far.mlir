// Marks each byte of a buffer, which may have more than 2^32 of them. An index
// cut to 32 bits would find a byte already marked, and never reach the last.

gpu.module @kernels {
  gpu.func @far(%fresh: memref<1xi64>, %last: memref<1xi64>, %marks: memref<?xi8>) kernel {
    %c0 = arith.constant 0 : index
    %unmarked = arith.constant 0 : i8
    %mark = arith.constant 1 : i8
    %one = arith.constant 1 : i64
    %i = gpu.global_id x
    %n = memref.dim %marks, %c0 : memref<?xi8>
    %inside = arith.cmpi ult, %i, %n : index
    scf.if %inside {
      %before = gpuatomic.modify ori %mark, %marks[%i] : i8, memref<?xi8>
      %is_fresh = arith.cmpi eq, %before, %unmarked : i8
      scf.if %is_fresh {
        %position = arith.index_cast %i : index to i64
        %old_count = gpuatomic.modify addi %one, %fresh[%c0] : i64, memref<1xi64>
        %old_last = gpuatomic.modify maxu %position, %last[%c0] : i64, memref<1xi64>
      }
    }
    gpu.return
  }
}
