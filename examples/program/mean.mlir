// A whole program that starts with no GPU op but those for memory. It fills,
// scatters and reduces, and prints four of the sums and the mean of all.
// docs/programs.md has the commands that lower and run it.

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %cells = arith.constant 1000 : index
  %count = arith.constant 1000000 : index
  %zero = arith.constant 0.0 : f32
  %keys = gpu.alloc (%count) : memref<?xi32>
  %values = gpu.alloc (%count) : memref<?xf32>
  %sums = gpu.alloc (%cells) : memref<?xf32>

  // Item i has the key i mod 1000 and the value i mod 8.
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                  iterator_types = ["parallel"]}
      outs(%keys, %values : memref<?xi32>, memref<?xf32>) {
  ^bb0(%oldKey: i32, %oldValue: f32):
    %i = linalg.index 0 : index
    %cell = arith.remui %i, %cells : index
    %key = arith.index_cast %cell : index to i32
    %digit = arith.remui %i, %c8 : index
    %integer = arith.index_cast %digit : index to i32
    %value = arith.sitofp %integer : i32 to f32
    linalg.yield %key, %value : i32, f32
  }
  linalg.fill ins(%zero : f32) outs(%sums : memref<?xf32>)

  scf.parallel (%i) = (%c0) to (%count) step (%c1) {
    %key = memref.load %keys[%i] : memref<?xi32>
    %value = memref.load %values[%i] : memref<?xf32>
    %cell = arith.index_cast %key : i32 to index
    %old = memref.atomic_rmw addf %value, %sums[%cell] {gpuatomic.relaxed, gpuatomic.reassociate}
        : (f32, memref<?xf32>) -> f32
    scf.reduce
  }

  %total = scf.parallel (%i) = (%c0) to (%cells) step (%c1) init (%zero) -> f32 {
    %sum = memref.load %sums[%i] : memref<?xf32>
    scf.reduce(%sum : f32) {
    ^bb0(%a: f32, %b: f32):
      %both = arith.addf %a, %b : f32
      scf.reduce.return %both : f32
    }
  }

  %result = memref.alloc(%cells) : memref<?xf32>
  gpu.memcpy %result, %sums : memref<?xf32>, memref<?xf32>
  %first = vector.load %result[%c0] : memref<?xf32>, vector<4xf32>
  vector.print %first : vector<4xf32>
  %divisor = arith.constant 1000.0 : f32
  %mean = arith.divf %total, %divisor : f32
  vector.print %mean : f32

  memref.dealloc %result : memref<?xf32>
  gpu.dealloc %keys : memref<?xi32>
  gpu.dealloc %values : memref<?xf32>
  gpu.dealloc %sums : memref<?xf32>
  return
}
