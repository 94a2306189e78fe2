//===- ShaderAccesses.h - Plain accesses that Vulkan gets wrong -*- C++ -*-===//

#ifndef GPUATOMIC_LIB_CONVERSION_GPUATOMICTOSPIRV_SHADERACCESSES_H
#define GPUATOMIC_LIB_CONVERSION_GPUATOMICTOSPIRV_SHADERACCESSES_H

#include "mlir/IR/Operation.h"

namespace gpuatomic {

/// Splits each `llvm.load` and `llvm.store` of a number that is not aligned to
/// its size, which Vulkan forbids.
void splitUnalignedAccesses(mlir::Operation *root);

/// Mesa's driver for CPUs runs a branch, and one more round of a loop, with no
/// lane active. If all lanes load from one address, it loads even then, and so
/// outside the buffer. This makes each such address seem to differ between
/// lanes.
void hideUniformAddresses(mlir::Operation *root);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_CONVERSION_GPUATOMICTOSPIRV_SHADERACCESSES_H
