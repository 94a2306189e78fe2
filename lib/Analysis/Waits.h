//===- Waits.h - Where a thread may wait for another ------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_ANALYSIS_WAITS_H
#define GPUATOMIC_LIB_ANALYSIS_WAITS_H

#include "mlir/IR/Operation.h"

namespace gpuatomic {

/// On a function that stands for part of a kernel: no thread of it waits.
inline constexpr llvm::StringLiteral waitlessAttrName = "gpuatomic.waitless";

/// Tells whether what `op` reads from memory may be what another thread writes
/// meanwhile, so that a loop around it may be a wait.
bool readsOtherThreads(mlir::Operation *op);

/// Finds the functions whose thread may wait in a loop. That is any but a
/// kernel with no calls, and no such read in a loop without a bound.
class Waits {
public:
  explicit Waits(mlir::Operation *root);

  bool mayRunWith(mlir::Operation *op) const;

private:
  llvm::DenseSet<mlir::Operation *> waitless;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_ANALYSIS_WAITS_H
