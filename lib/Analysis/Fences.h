//===- Fences.h - Where a thread may run a fence ----------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_ANALYSIS_FENCES_H
#define GPUATOMIC_LIB_ANALYSIS_FENCES_H

#include "Planner/FenceReach.h"
#include "Target/Backend.h"
#include "mlir/IR/Operation.h"

namespace gpuatomic {

/// What an op of a vendor's dialect, inline assembly or a call of a function
/// with no body does. Gives nothing for any other op.
std::optional<BuiltIn> getBuiltIn(mlir::Operation *op);

/// Warns of an atomic that goes to the back end as it is written. If `flag` is
/// not empty, it is one that promises something of every atomic, and this is an
/// error.
mlir::LogicalResult reportUnraisedAtomic(mlir::Location loc,
                                         llvm::StringRef flag);

/// Tells whether `op` is a fence that orders something, in any of the dialects
/// that a kernel can have, or calls what may hold one.
bool isFence(mlir::Operation *op);

/// On a function: its threads may run a fence that is not in this IR.
inline constexpr llvm::StringLiteral fencedAttrName = "gpuatomic.fenced";

/// Applies `FenceReach` to MLIR.
class Fences {
public:
  /// Looks at what is under `root`, and assumes no caller elsewhere.
  explicit Fences(mlir::Operation *root,
                  llvm::function_ref<bool(mlir::Operation *)> counts = isFence);

  /// Tells whether a thread that runs `op` may also run a fence.
  bool mayRunWith(mlir::Operation *op) const;

private:
  FenceReach reach;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_ANALYSIS_FENCES_H
