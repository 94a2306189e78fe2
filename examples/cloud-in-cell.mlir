// Cloud-in-cell deposition: each particle shares its charge among the four
// nodes of the grid cell that holds it, by bilinear weights. Positions are in
// units of cells, as (row, column), and lie inside the grid.
//
//   atomic-run examples/cloud-in-cell.mlir --reassociate --grid 1 --block 64 \
//     --arg 3x3xf32=0 --arg 2x2xf32=0.5,0.5,1.25,1 --arg 2xf32=4,8 --print 0

gpu.module @kernels {
  gpu.func @deposit(%density: memref<?x?xf32>, %positions: memref<?x2xf32>,
                    %charges: memref<?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %p = gpu.global_id x
    %n = memref.dim %charges, %c0 : memref<?xf32>
    %inside = arith.cmpi ult, %p, %n : index
    scf.if %inside {
      %y = memref.load %positions[%p, %c0] : memref<?x2xf32>
      %x = memref.load %positions[%p, %c1] : memref<?x2xf32>
      %charge = memref.load %charges[%p] : memref<?xf32>

      %y_floor = math.floor %y : f32
      %x_floor = math.floor %x : f32
      %row = arith.fptosi %y_floor : f32 to i32
      %column = arith.fptosi %x_floor : f32 to i32
      %top = arith.index_cast %row : i32 to index
      %left = arith.index_cast %column : i32 to index
      %bottom = arith.addi %top, %c1 : index
      %right = arith.addi %left, %c1 : index

      %dy = arith.subf %y, %y_floor : f32
      %dx = arith.subf %x, %x_floor : f32
      %lower = arith.mulf %charge, %dy : f32
      %upper = arith.subf %charge, %lower : f32
      %upper_right = arith.mulf %upper, %dx : f32
      %upper_left = arith.subf %upper, %upper_right : f32
      %lower_right = arith.mulf %lower, %dx : f32
      %lower_left = arith.subf %lower, %lower_right : f32

      %0 = gpuatomic.modify addf %upper_left, %density[%top, %left] : f32, memref<?x?xf32>
      %1 = gpuatomic.modify addf %upper_right, %density[%top, %right] : f32, memref<?x?xf32>
      %2 = gpuatomic.modify addf %lower_left, %density[%bottom, %left] : f32, memref<?x?xf32>
      %3 = gpuatomic.modify addf %lower_right, %density[%bottom, %right] : f32, memref<?x?xf32>
    }
    gpu.return
  }
}
