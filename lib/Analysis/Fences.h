//===- Fences.h - Where a thread may run a fence ----------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_ANALYSIS_FENCES_H
#define GPUATOMIC_LIB_ANALYSIS_FENCES_H

#include "mlir/IR/Operation.h"

namespace gpuatomic {

/// Tells whether `op` is a fence that orders something, in any of the dialects
/// that a kernel can have.
bool isFence(mlir::Operation *op);

/// On a function: no fence outside it concerns its atomics.
inline constexpr llvm::StringLiteral unfencedAttrName = "gpuatomic.unfenced";

/// A relaxed atomic synchronises too if its thread runs a fence before or after
/// it. This finds the functions in which that can happen.
class Fences {
public:
  /// Looks at what is under `root`, and assumes no fence elsewhere.
  explicit Fences(mlir::Operation *root,
                  llvm::function_ref<bool(mlir::Operation *)> counts = isFence);

  /// Tells whether a thread that runs `op` may also run a fence.
  bool mayRunWith(mlir::Operation *op) const;

private:
  /// The functions that hold a fence, and those that hold a call.
  llvm::DenseSet<mlir::Operation *> fencing, calling;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_ANALYSIS_FENCES_H
