//===- Ordinary.h - Ordinary ops that some back end lacks -------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_ORDINARY_ORDINARY_H
#define GPUATOMIC_LIB_TRANSFORMS_ORDINARY_ORDINARY_H

#include "Transforms/Emitter.h"
#include "gpuatomic/Target/Target.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace gpuatomic {

/// Tells whether the target has `type` itself, so that loads, stores and calls
/// can take it whole.
bool isNativeVector(mlir::VectorType type, const Target &target);

/// Rewrites what `root` computes on vectors as ops on scalars. Only atomics,
/// calls, a vendor's ops and whole loads and stores still see a vector.
mlir::LogicalResult scalarizeVectors(mlir::Operation *root,
                                     const Target &target);

/// Writes the scalar ops that a back end lacks, or gets wrong, in terms of
/// others.
void expandScalarOps(mlir::Operation *root, const Target &target);

/// Tells whether `type` is an integer of 2 to 63 bits that no device has.
bool isOddInteger(mlir::Type type);

/// Computes an integer op in wider types, for those of its types that are
/// narrow. Gives nothing for an op that only moves or resizes its operands.
Emitter::Values computeOnWords(Emitter &emit, mlir::Operation *op,
                               llvm::function_ref<bool(mlir::Type)> isNarrow);

/// Carries each odd integer in a wider one, with zeros above it.
void widenOddIntegers(mlir::Operation *root);

/// On a kernel: the messages of its assertions. Its first scratch buffer gets
/// the position of one that fails, counted from 1.
inline constexpr llvm::StringLiteral assertionsAttrName =
    "gpuatomic.assertions";

/// Replaces each `cf.assert`, for a back end that cannot end a kernel. A thread
/// that fails one reports it, and touches no more memory.
void expandAssertions(mlir::gpu::GPUFuncOp kernel);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_ORDINARY_ORDINARY_H
