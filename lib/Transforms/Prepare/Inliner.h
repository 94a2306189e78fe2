//===- Inliner.h - Helpers in the place of their calls ----------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_PREPARE_INLINER_H
#define GPUATOMIC_LIB_TRANSFORMS_PREPARE_INLINER_H

#include "gpuatomic/Target/Target.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace gpuatomic {

/// Inlines the helpers that the kernels call, and erases those left unused. One
/// marked `no_inline` stays where a target can call it, unless `inlineAll` is
/// set. Each function must have one block.
mlir::LogicalResult inlineHelpers(mlir::gpu::GPUModuleOp module,
                                  const Target &target, bool inlineAll);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_PREPARE_INLINER_H
