//===- Storage.h - Where each memref comes from -----------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_CONVERSION_MEMREFTOPOINTERS_STORAGE_H
#define GPUATOMIC_LIB_CONVERSION_MEMREFTOPOINTERS_STORAGE_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace gpuatomic {

/// Gives kernels their flat arguments, and makes each attribution, allocation
/// and global an `llvm` global or alloca of whole 64-bit words. Each memref is
/// left as a cast of its descriptor, which the patterns take apart.
mlir::LogicalResult lowerStorage(mlir::gpu::GPUModuleOp module);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_CONVERSION_MEMREFTOPOINTERS_STORAGE_H
