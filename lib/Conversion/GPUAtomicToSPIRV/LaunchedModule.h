//===- LaunchedModule.h - What a launch still names -------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_CONVERSION_GPUATOMICTOSPIRV_LAUNCHEDMODULE_H
#define GPUATOMIC_LIB_CONVERSION_GPUATOMICTOSPIRV_LAUNCHEDMODULE_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"

namespace gpuatomic {

/// Leaves `source` as upstream's conversion does: with `converted` in it, and
/// an empty function for each kernel.
void keepForLaunches(mlir::gpu::GPUModuleOp source, mlir::Operation *converted);

/// The environment among a module's targets, or else around it, or null.
mlir::spirv::TargetEnvAttr lookUpEnvironment(mlir::gpu::GPUModuleOp module);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_CONVERSION_GPUATOMICTOSPIRV_LAUNCHEDMODULE_H
