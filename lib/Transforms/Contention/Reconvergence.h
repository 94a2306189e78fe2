//===- Reconvergence.h - Leads idle threads past some ops -------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_CONTENTION_RECONVERGENCE_H
#define GPUATOMIC_LIB_TRANSFORMS_CONTENTION_RECONVERGENCE_H

#include "mlir/IR/Operation.h"

namespace gpuatomic {

/// Moves `ops`, which stand together, out of the `scf.if`s around them. Each of
/// those is cut in two, so no thread's own order changes. Gives the condition
/// under which the ops used to run; the caller must see that they have no
/// effect without it.
mlir::Value reconverge(llvm::ArrayRef<mlir::Operation *> ops);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_CONTENTION_RECONVERGENCE_H
