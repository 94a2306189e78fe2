//===- Signatures.h - A module's kernels and plans --------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_SIGNATURES_H
#define GPUATOMIC_LIB_COMPILER_SIGNATURES_H

#include "gpuatomic/Bundle/Bundle.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace gpuatomic {

/// Describes the kernels of a legal module, while they still take memrefs.
mlir::FailureOr<std::vector<Kernel>>
describeKernels(mlir::gpu::GPUModuleOp module);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_SIGNATURES_H
