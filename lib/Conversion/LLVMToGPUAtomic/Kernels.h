//===- Kernels.h - Kernels in the llvm dialect ------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_CONVERSION_LLVMTOGPUATOMIC_KERNELS_H
#define GPUATOMIC_LIB_CONVERSION_LLVMTOGPUATOMIC_KERNELS_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace gpuatomic {

/// Makes each `llvm.func` kernel a `gpu.func` with the same arguments, and its
/// helpers `func.func`s. Their branches, arithmetic and thread ids go to the
/// dialects that the optimiser and every back end read.
mlir::LogicalResult raiseLLVMKernels(mlir::gpu::GPUModuleOp module);

/// Reads the fields of a memref's descriptor from the memref itself.
void raiseDescriptors(mlir::Operation *root);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_CONVERSION_LLVMTOGPUATOMIC_KERNELS_H
