//===- Detours.h - Around faults on the way to SPIR-V -----------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_CONVERSION_GPUATOMICTOSPIRV_DETOURS_H
#define GPUATOMIC_LIB_CONVERSION_GPUATOMICTOSPIRV_DETOURS_H

#include "gpuatomic/Target/Target.h"
#include "mlir/IR/Operation.h"

namespace gpuatomic {

/// Replaces the ops that MLIR 22 converts wrongly, or that a driver lacks, by
/// others that mean the same. Reports those that have no such form.
mlir::LogicalResult takeDetours(mlir::Operation *root, const Target &target);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_CONVERSION_GPUATOMICTOSPIRV_DETOURS_H
