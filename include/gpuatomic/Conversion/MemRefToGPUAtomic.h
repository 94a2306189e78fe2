//===- MemRefToGPUAtomic.h - Raising memref's atomics -----------*- C++ -*-===//

#ifndef GPUATOMIC_CONVERSION_MEMREFTOGPUATOMIC_H
#define GPUATOMIC_CONVERSION_MEMREFTOGPUATOMIC_H

#include "mlir/IR/PatternMatch.h"

namespace gpuatomic {

/// Adds the patterns that raise `memref.atomic_rmw` and
/// `memref.generic_atomic_rmw`, as `acq_rel` at device scope.
void populateMemRefToGPUAtomicPatterns(mlir::RewritePatternSet &patterns);

} // namespace gpuatomic

#endif // GPUATOMIC_CONVERSION_MEMREFTOGPUATOMIC_H
