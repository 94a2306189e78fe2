// Thread i adds 1 to element i mod n of an array of 8- or 16-bit elements.
// Where the device has no atomics that narrow, the add works on the containing
// 32-bit word and leaves the neighbours as they are. With n odd, the last word
// reaches past the array, so the runtime pads every allocation.
//
//   atomic-run examples/neighbours.mlir --kernel neighbours_i8 --grid 5 --block 204 \
//     --arg 15xi8=0 --print 0

gpu.module @kernels {
  gpu.func @neighbours_i8(%counts: memref<?xi8>) kernel {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1 : i8
    %i = gpu.global_id x
    %n = memref.dim %counts, %c0 : memref<?xi8>
    %cell = arith.remui %i, %n : index
    %old = gpuatomic.modify addi %one, %counts[%cell] : i8, memref<?xi8>
    gpu.return
  }

  gpu.func @neighbours_i16(%counts: memref<?xi16>) kernel {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1 : i16
    %i = gpu.global_id x
    %n = memref.dim %counts, %c0 : memref<?xi16>
    %cell = arith.remui %i, %n : index
    %old = gpuatomic.modify addi %one, %counts[%cell] : i16, memref<?xi16>
    gpu.return
  }

  gpu.func @neighbours_f16(%counts: memref<?xf16>) kernel {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1.0 : f16
    %i = gpu.global_id x
    %n = memref.dim %counts, %c0 : memref<?xf16>
    %cell = arith.remui %i, %n : index
    %old = gpuatomic.modify addf %one, %counts[%cell] : f16, memref<?xf16>
    gpu.return
  }
}
