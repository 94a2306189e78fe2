// Finite-element assembly of the residual r = K u for a diffusion problem on
// square bilinear elements. Each thread takes one quadrature point of one
// element and adds its part of the weak form to the element's four nodes.
// gradients[q, a] is the gradient of shape function a at point q, and
// weights[e, q] the conductivity there times the quadrature weight.
//
//   atomic-run examples/finite-element.mlir --reassociate --grid 1 --block 64 \
//     --arg 4xf32=0 --arg 4xf32=1,2,3,4 --arg 1x4xi32=0,1,2,3 \
//     --arg 1x4x2xf32=-0.5,-0.5,0.5,-0.5,0.5,0.5,-0.5,0.5 --arg 1x1xf32=1 --print 0

gpu.module @kernels {
  gpu.func @assemble(%residual: memref<?xf32>, %u: memref<?xf32>, %nodes: memref<?x4xi32>,
                     %gradients: memref<?x4x2xf32>, %weights: memref<?x?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %zero = arith.constant 0.0 : f32
    %i = gpu.global_id x
    %elements = memref.dim %weights, %c0 : memref<?x?xf32>
    %points = memref.dim %weights, %c1 : memref<?x?xf32>
    %e = arith.divui %i, %points : index
    %q = arith.remui %i, %points : index
    %inside = arith.cmpi ult, %e, %elements : index
    scf.if %inside {
      %du:2 = scf.for %a = %c0 to %c4 step %c1 iter_args(%dx = %zero, %dy = %zero) -> (f32, f32) {
        %number = memref.load %nodes[%e, %a] : memref<?x4xi32>
        %node = arith.index_cast %number : i32 to index
        %value = memref.load %u[%node] : memref<?xf32>
        %gx = memref.load %gradients[%q, %a, %c0] : memref<?x4x2xf32>
        %gy = memref.load %gradients[%q, %a, %c1] : memref<?x4x2xf32>
        %next_dx = math.fma %value, %gx, %dx : f32
        %next_dy = math.fma %value, %gy, %dy : f32
        scf.yield %next_dx, %next_dy : f32, f32
      }
      %weight = memref.load %weights[%e, %q] : memref<?x?xf32>
      %flux_x = arith.mulf %weight, %du#0 : f32
      %flux_y = arith.mulf %weight, %du#1 : f32

      scf.for %a = %c0 to %c4 step %c1 {
        %number = memref.load %nodes[%e, %a] : memref<?x4xi32>
        %node = arith.index_cast %number : i32 to index
        %gx = memref.load %gradients[%q, %a, %c0] : memref<?x4x2xf32>
        %gy = memref.load %gradients[%q, %a, %c1] : memref<?x4x2xf32>
        %along_x = arith.mulf %flux_x, %gx : f32
        %part = math.fma %flux_y, %gy, %along_x : f32
        %old = gpuatomic.modify addf %part, %residual[%node] : f32, memref<?xf32>
      }
    }
    gpu.return
  }
}
