//===- StructureControlFlow.h - Branches as scf -----------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_PREPARE_STRUCTURECONTROLFLOW_H
#define GPUATOMIC_LIB_TRANSFORMS_PREPARE_STRUCTURECONTROLFLOW_H

#include "mlir/IR/Operation.h"

namespace gpuatomic {

/// Rewrites the `cf` branches and switches under `root` as `scf.if` and
/// `scf.while`, which SPIR-V and the optimiser need.
mlir::LogicalResult structureControlFlow(mlir::Operation *root);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_PREPARE_STRUCTURECONTROLFLOW_H
