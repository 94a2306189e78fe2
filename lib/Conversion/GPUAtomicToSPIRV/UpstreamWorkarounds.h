//===- UpstreamWorkarounds.h - For upstream's faults ------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_CONVERSION_GPUATOMICTOSPIRV_UPSTREAMWORKAROUNDS_H
#define GPUATOMIC_LIB_CONVERSION_GPUATOMICTOSPIRV_UPSTREAMWORKAROUNDS_H

#include "gpuatomic/Conversion/GPUAtomicToSPIRV.h"
#include "gpuatomic/Target/Target.h"
#include "mlir/IR/Operation.h"

namespace gpuatomic {

/// Replaces the ops that MLIR 22 converts wrongly, or that a driver lacks, by
/// others that mean the same. Reports those that have no such form.
mlir::LogicalResult applyWorkarounds(mlir::Operation *root,
                                     const Target &target,
                                     SPIRVOptions options);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_CONVERSION_GPUATOMICTOSPIRV_UPSTREAMWORKAROUNDS_H
