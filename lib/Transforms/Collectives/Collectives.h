//===- Collectives.h - Ops among a subgroup or a workgroup ------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_COLLECTIVES_COLLECTIVES_H
#define GPUATOMIC_LIB_TRANSFORMS_COLLECTIVES_COLLECTIVES_H

#include "Transforms/Emitter.h"
#include "gpuatomic/IR/Ops.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace gpuatomic {

/// On a kernel: the fewest lanes that its subgroups must have.
inline constexpr llvm::StringLiteral subgroupSizeAttrName =
    "gpuatomic.subgroup_size";

/// Tells whether `op` passes values between threads.
bool isCollective(mlir::Operation *op);

/// How many lanes a collective op names, or 0 if that depends on the device.
uint64_t getNamedLanes(mlir::Operation *op);

Kind getKind(mlir::gpu::AllReduceOperation operation, mlir::Type type);

/// The lane that a `gpu.shuffle` reads, and whether it is within the width.
struct ShuffleSource {
  mlir::Value lane, isValid;
};
ShuffleSource getSource(Emitter &emit, mlir::gpu::ShuffleOp op,
                        mlir::Value lane);

/// Rewrites each `gpu.all_reduce`, and each shuffle that is wider than the
/// target's subgroups, in terms of workgroup memory and barriers. Marks the
/// subgroup reductions that all threads reach as `uniform`. Values must be
/// scalars.
mlir::LogicalResult expandWorkgroupOps(mlir::gpu::GPUFuncOp kernel,
                                       const Target &target);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_COLLECTIVES_COLLECTIVES_H
