//===- Predication.h - Many blocks as a flat sequence -----------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_PREPARE_PREDICATION_H
#define GPUATOMIC_LIB_TRANSFORMS_PREPARE_PREDICATION_H

#include "mlir/IR/Dominance.h"

namespace gpuatomic {

/// Makes `region` one block. Each of its blocks becomes an `scf.if` that tests
/// whether it is the next to run, and each loop an `scf.while` around those.
/// Fails, and changes nothing, on a loop with several entries or with no exit,
/// or on a branch that is not of `cf`. Every block must be reachable.
mlir::LogicalResult predicateBlocks(mlir::Region &region,
                                    mlir::DominanceInfo &dominance);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_PREPARE_PREDICATION_H
