// One helper adds through references whose address space it does not know.
// The kernel calls it on global memory and then on workgroup memory. Cell 0 of
// each array counts all threads, and cell 1 + g those of workgroup g.
//
//   atomic-run examples/generic-pointer.mlir --grid 4 --block 64 \
//     --arg 5xi32=0 --arg 5xf32=0 --print 0 --print 1

!shared_count = memref<1xi32, #gpu.address_space<workgroup>>
!shared_weight = memref<1xf32, #gpu.address_space<workgroup>>

gpu.module @kernels {
  // A helper's argument with no address space is generic.
  func.func private @record(%count: memref<?xi32>, %weight: memref<?xf32>) attributes {no_inline} {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1 : i32
    %half = arith.constant 0.5 : f32
    %old_count = gpuatomic.modify addi %one, %count[%c0] : i32, memref<?xi32>
    %old_weight = gpuatomic.modify addf %half, %weight[%c0] : f32, memref<?xf32>
    return
  }

  gpu.func @generic_pointer(%counts: memref<?xi32>, %weights: memref<?xf32>)
      workgroup(%count: !shared_count, %weight: !shared_weight) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %thread = gpu.thread_id x
    %is_first = arith.cmpi eq, %thread, %c0 : index
    scf.if %is_first {
      %no_count = arith.constant 0 : i32
      %no_weight = arith.constant 0.0 : f32
      memref.store %no_count, %count[%c0] : !shared_count
      memref.store %no_weight, %weight[%c0] : !shared_weight
    }
    gpu.barrier

    func.call @record(%counts, %weights) : (memref<?xi32>, memref<?xf32>) -> ()

    %generic_count = memref.memory_space_cast %count : !shared_count to memref<1xi32>
    %generic_weight = memref.memory_space_cast %weight : !shared_weight to memref<1xf32>
    %any_count = memref.cast %generic_count : memref<1xi32> to memref<?xi32>
    %any_weight = memref.cast %generic_weight : memref<1xf32> to memref<?xf32>
    func.call @record(%any_count, %any_weight) : (memref<?xi32>, memref<?xf32>) -> ()
    gpu.barrier

    scf.if %is_first {
      %group = gpu.block_id x
      %cell = arith.addi %group, %c1 : index
      %group_count = memref.load %count[%c0] : !shared_count
      %group_weight = memref.load %weight[%c0] : !shared_weight
      memref.store %group_count, %counts[%cell] : memref<?xi32>
      memref.store %group_weight, %weights[%cell] : memref<?xf32>
    }
    gpu.return
  }
}
