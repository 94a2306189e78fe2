//===- Collect.h - The ops under an op, as a list ---------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_IR_COLLECT_H
#define GPUATOMIC_LIB_IR_COLLECT_H

#include "mlir/IR/Operation.h"

namespace gpuatomic {

/// The ops of type `OpT` in and under `root`, the inner ones first.
template <typename OpT>
llvm::SmallVector<OpT> collect(mlir::Operation *root) {
  llvm::SmallVector<OpT> ops;
  root->walk([&](OpT op) { ops.push_back(op); });
  return ops;
}

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_IR_COLLECT_H
