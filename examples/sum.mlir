// Float adds, which some devices have as an instruction and others lack.
// Each is native where the target has it and a compare-exchange loop elsewhere.
//
//   atomic-run examples/sum.mlir --kernel sum --grid 1 --block 64 \
//     --arg 1xf64=0 --arg 4xf64=1,2,3,4 --print 0

gpu.module @kernels {
  // x[0] += y[i]
  gpu.func @sum(%x: memref<1xf64>, %y: memref<?xf64>) kernel {
    %c0 = arith.constant 0 : index
    %i = gpu.global_id x
    %n = memref.dim %y, %c0 : memref<?xf64>
    %inside = arith.cmpi ult, %i, %n : index
    scf.if %inside {
      %v = memref.load %y[%i] : memref<?xf64>
      %old = gpuatomic.modify addf %v, %x[%c0] : f64, memref<1xf64>
    }
    gpu.return
  }

  // M[iz, ind[id], 0] += J[id, 0, iz, f], with id along x and iz along y.
  gpu.func @gather_flux(%M: memref<?x?x?xf32>, %J: memref<?x?x?x?xf32>,
                        %ind: memref<?xi32>, %f: index) kernel {
    %c0 = arith.constant 0 : index
    %id = gpu.global_id x
    %iz = gpu.global_id y
    %points = memref.dim %ind, %c0 : memref<?xi32>
    %levels = memref.dim %M, %c0 : memref<?x?x?xf32>
    %is_point = arith.cmpi ult, %id, %points : index
    %is_level = arith.cmpi ult, %iz, %levels : index
    %inside = arith.andi %is_point, %is_level : i1
    scf.if %inside {
      %key = memref.load %ind[%id] : memref<?xi32>
      %node = arith.index_cast %key : i32 to index
      %v = memref.load %J[%id, %c0, %iz, %f] : memref<?x?x?x?xf32>
      %old = gpuatomic.modify addf %v, %M[%iz, %node, %c0] : f32, memref<?x?x?xf32>
    }
    gpu.return
  }
}
