//===- Combine.h - What each kind computes ----------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_COMBINE_H
#define GPUATOMIC_LIB_TRANSFORMS_COMBINE_H

#include "Transforms/Emitter.h"
#include "gpuatomic/IR/Ops.h"

namespace gpuatomic {

/// The new value of a cell that holds `current`, for the operand `value`.
mlir::Value buildCombine(Emitter &emit, Kind kind, mlir::Value current,
                         mlir::Value value);

/// A float sum that keeps subnormals even where the arithmetic flushes them.
mlir::Value buildSubnormalSafeAdd(Emitter &emit, mlir::Value a, mlir::Value b);

/// `a * b + c`, rounded to odd, for f32 operands whose product is exact. It can
/// be rounded again to 16 bits, as if once.
mlir::Value multiplyAddToOdd(Emitter &emit, mlir::Value a, mlir::Value b,
                             mlir::Value c);

/// The operand that leaves every cell as it is, for an associative kind.
mlir::Value buildIdentity(Emitter &emit, Kind kind, mlir::Type type);

/// Negates an integer, a float, a complex number or a vector.
mlir::Value buildNegation(Emitter &emit, mlir::Value value);

/// A modify of another kind, value or cell that has the permissions of `model`.
ModifyOp buildLike(Emitter &emit, ModifyOp model, Kind kind, mlir::Value value,
                   const Cell &cell);

/// Rewrites a subtraction, in place, as the add of the negated operand.
void turnSubtractionIntoAdd(ModifyOp op);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_COMBINE_H
