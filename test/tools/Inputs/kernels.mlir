// Kernels for the tests of atomic-run itself.

gpu.module @kernels {
  // total[0] += y[i], with a thread for each element of y.
  gpu.func @add(%total: memref<1xi32>, %y: memref<?xi32>) kernel {
    %c0 = arith.constant 0 : index
    %i = gpu.global_id x
    %v = memref.load %y[%i] : memref<?xi32>
    %old = gpuatomic.modify addi %v, %total[%c0] : i32, memref<1xi32>
    gpu.return
  }

  // Shows where the kernel finds each element of two strided layouts.
  gpu.func @combine(%out: memref<2x3xi32>,
                    %gaps: memref<2x3xi32, strided<[8, 2]>>,
                    %columns: memref<?x?xi32, strided<[1, ?]>>) kernel {
    %i = gpu.global_id x
    %j = gpu.global_id y
    %a = memref.load %gaps[%i, %j] : memref<2x3xi32, strided<[8, 2]>>
    %b = memref.load %columns[%i, %j] : memref<?x?xi32, strided<[1, ?]>>
    %sum = arith.addi %a, %b : i32
    memref.store %sum, %out[%i, %j] : memref<2x3xi32>
    gpu.return
  }

  // Stores each scalar, so that its bits can be seen.
  gpu.func @scalars(%flag: i1, %byte: i8, %count: index, %brain: bf16,
                    %flags: memref<i1>, %bytes: memref<i8>,
                    %counts: memref<index>, %brains: memref<?xbf16>) kernel {
    %c0 = arith.constant 0 : index
    memref.store %flag, %flags[] : memref<i1>
    memref.store %byte, %bytes[] : memref<i8>
    memref.store %count, %counts[] : memref<index>
    memref.store %brain, %brains[%c0] : memref<?xbf16>
    gpu.return
  }

  // Takes any buffers, and leaves them as they are.
  gpu.func @keep(%a: !llvm.ptr<1>, %b: !llvm.ptr<1>, %c: !llvm.ptr<1>,
                 %d: !llvm.ptr<1>, %e: !llvm.ptr<1>, %f: !llvm.ptr<1>) kernel {
    gpu.return
  }

  // Trusts its index.
  gpu.func @poke(%x: memref<?xi32>, %i: index) kernel {
    %one = arith.constant 1 : i32
    %old = gpuatomic.modify addi %one, %x[%i] : i32, memref<?xi32>
    gpu.return
  }
}
