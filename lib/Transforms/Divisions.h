//===- Divisions.h - 32-bit divisions where they will do --------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_DIVISIONS_H
#define GPUATOMIC_LIB_TRANSFORMS_DIVISIONS_H

#include "mlir/IR/Operation.h"

namespace gpuatomic {

/// A GPU divides 64-bit numbers in software, and most indices fit in 32 bits.
/// LLVM tests for that on the way to PTX; a SPIR-V driver may not.
///
/// With `hidesDivisors`, no 64-bit division that is left shows a constant
/// divisor. NVIDIA's Vulkan driver gives all divisions by one such constant
/// the quotient of the first, unless it is a power of two.
void bypassSlowDivisions(mlir::Operation *root, bool hidesDivisors);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_DIVISIONS_H
