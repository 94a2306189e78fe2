//===- Launches.h - Launches with flat arguments ----------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_CONVERSION_MEMREFTOPOINTERS_LAUNCHES_H
#define GPUATOMIC_LIB_CONVERSION_MEMREFTOPOINTERS_LAUNCHES_H

#include "Transforms/Emitter.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace gpuatomic {

/// Gives each launch of the module's kernels the arguments that they are about
/// to take. Refuses a launch that only our runtime can make.
mlir::LogicalResult flattenLaunches(mlir::gpu::GPUModuleOp module);

/// The address of a memref's element as an i64, in ops that any pipeline
/// lowers. With no indices it is that of the first element.
mlir::Value buildAddress(Emitter &emit, mlir::Value memref,
                         mlir::ValueRange indices = {});

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_CONVERSION_MEMREFTOPOINTERS_LAUNCHES_H
