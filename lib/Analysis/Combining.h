//===- Combining.h - When operands may be merged ----------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_ANALYSIS_COMBINING_H
#define GPUATOMIC_LIB_ANALYSIS_COMBINING_H

#include "Planner/Summary.h"
#include "gpuatomic/Analysis/Strategy.h"

namespace gpuatomic {

/// A hint on a modify: the optimiser made it, and can gain no more from it.
inline constexpr llvm::StringLiteral spreadAttrName = "gpuatomic.spread";

/// A hint on a modify: it seldom runs or collides, and should take little code.
inline constexpr llvm::StringLiteral coldAttrName = "gpuatomic.cold";

/// On an access: its result gets uses when a dialect conversion ends.
inline constexpr llvm::StringLiteral resultUsedAttrName =
    "gpuatomic.result_used";

/// Tells whether `op` is marked `reproducible` and its result would otherwise
/// depend on the order of the threads.
bool needsExactSum(mlir::Operation *op);

/// The kind that merges two operands of `kind`: a subtraction's are added.
/// Gives nothing for a kind whose operands cannot be merged.
std::optional<Kind> getCombiningKind(Kind kind);

/// The type in which operands are merged. It has at least 32 bits.
mlir::Type getPartialType(mlir::Type cellType);

/// Why the op's operand may not be merged with others ahead of memory.
llvm::StringRef getCombiningObstacle(ModifyOp op, const Target &target);

/// How many adjacent updates by `op` one instruction can do, or 1.
unsigned getPackingWidth(ModifyOp op, const Target &target);

/// Tells whether a relaxed load can stand for `op` where that writes nothing
/// new: a minimum, a maximum, an `and`, an `or` or a compare-exchange.
bool canReadFirst(AccessOp op, const Target &target);

UpdateTraits getUpdateTraits(ModifyOp op, const Target &target);

/// The kind that does on a byte of 0 or 1 what `kind` does on an i1.
std::optional<Kind> getKindOnByte(Kind kind);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_ANALYSIS_COMBINING_H
