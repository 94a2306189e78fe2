// bins[i / (n / 10), i % 10] += 1 for n threads: ten rows of ten bins.

gpu.module @kernels {
  func.func @place(%bins: index, %n: index) -> (index, index) {
    %i = gpu.global_id x
    %each = arith.divui %n, %bins : index
    %row = arith.divui %i, %each : index
    %bin = arith.remui %i, %bins : index
    return %row, %bin : index, index
  }

  gpu.func @bins_f32(%bins: memref<10x10xf32>, %n: index) kernel {
    %ten = arith.constant 10 : index
    %one = arith.constant 1.0 : f32
    %row, %bin = func.call @place(%ten, %n) : (index, index) -> (index, index)
    %old = gpuatomic.modify addf %one, %bins[%row, %bin] : f32, memref<10x10xf32>
    gpu.return
  }

  gpu.func @bins_bf16(%bins: memref<10x10xbf16>, %n: index) kernel {
    %ten = arith.constant 10 : index
    %one = arith.constant 1.0 : bf16
    %row, %bin = func.call @place(%ten, %n) : (index, index) -> (index, index)
    %old = gpuatomic.modify addf %one, %bins[%row, %bin] : bf16, memref<10x10xbf16>
    gpu.return
  }
}
