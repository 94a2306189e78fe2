//===- Divisions.h - 32-bit divisions where they will do --------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_DIVISIONS_H
#define GPUATOMIC_LIB_TRANSFORMS_DIVISIONS_H

#include "mlir/IR/Operation.h"

namespace gpuatomic {

/// A GPU divides 64-bit numbers in software, and most indices fit in 32 bits.
/// LLVM tests for that on the way to PTX; a SPIR-V driver may not.
void bypassSlowDivisions(mlir::Operation *root);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_DIVISIONS_H
