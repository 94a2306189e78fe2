//===- Combining.h - When operands may be merged ----------------*- C++ -*-===//
//
// An obstacle is a clause that says what stands in the way, and is empty if
// nothing does.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_LIB_ANALYSIS_COMBINING_H
#define GPUATOMIC_LIB_ANALYSIS_COMBINING_H

#include "Analysis/Fences.h"
#include "gpuatomic/Analysis/Strategy.h"

namespace gpuatomic {

/// On a modify: a subgroup is not to share it, as where its threads seldom have
/// one address.
inline constexpr llvm::StringLiteral spreadAttrName = "gpuatomic.spread";

/// Tells whether `op` is marked `reproducible` and its result would otherwise
/// depend on the order of the threads.
bool needsExactSum(mlir::Operation *op);

/// The kind that merges two operands of `kind`: a subtraction's are added.
/// Gives nothing for a kind whose operands cannot be merged.
std::optional<Kind> getCombiningKind(Kind kind);

/// Why the op's operand may not be merged with others ahead of memory.
llvm::StringRef getCombiningObstacle(ModifyOp op, const Target &target);

/// Why the op may not be merged with others and also carried out later.
llvm::StringRef getDeferringObstacle(ModifyOp op, const Target &target);

/// Tells whether the subgroup's threads can share `op`, and may gain by it.
bool canAggregate(ModifyOp op, const Target &target, const Fences &fences);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_ANALYSIS_COMBINING_H
