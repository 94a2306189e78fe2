//===- Simplify.h - Many ops in terms of a few ------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_PREPARE_SIMPLIFY_H
#define GPUATOMIC_LIB_TRANSFORMS_PREPARE_SIMPLIFY_H

#include "mlir/IR/Operation.h"

namespace gpuatomic {

/// Rewrites what the analyses or a back end do not know, such as `affine` and
/// `index` ops, in the `arith`, `scf` and `memref` ops that they all do.
mlir::LogicalResult simplify(mlir::Operation *root);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_PREPARE_SIMPLIFY_H
