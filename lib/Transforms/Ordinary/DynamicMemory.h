//===- DynamicMemory.h - Workgroup memory sized at launch -------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_ORDINARY_DYNAMICMEMORY_H
#define GPUATOMIC_LIB_TRANSFORMS_ORDINARY_DYNAMICMEMORY_H

#include "gpuatomic/Target/Target.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace gpuatomic {

/// On a kernel with dynamic shared memory: the most bytes of it that fit.
inline constexpr llvm::StringLiteral sharedLimitAttrName =
    "gpuatomic.max_shared_bytes";
/// On such a kernel: its entry point takes the memory as a last argument.
inline constexpr llvm::StringLiteral sharedArgumentAttrName =
    "gpuatomic.shared_argument";

/// Leaves at most one `gpu.dynamic_shared_memory`, and sets those attributes.
void expandDynamicMemory(mlir::gpu::GPUFuncOp kernel, const Target &target);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_ORDINARY_DYNAMICMEMORY_H
