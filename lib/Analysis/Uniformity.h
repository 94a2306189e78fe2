//===- Uniformity.h - How values differ between threads ---------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_ANALYSIS_UNIFORMITY_H
#define GPUATOMIC_LIB_ANALYSIS_UNIFORMITY_H

#include "Planner/StrideEstimate.h"
#include "gpuatomic/IR/Ops.h"

namespace gpuatomic {

/// True for an op that may ask which thread runs it, as those of `gpu` and of a
/// vendor's dialect do even where they have no effects.
bool mayDependOnLaunch(mlir::Operation *op);

/// True for an op whose results depend on its operands alone.
bool isPureFunction(mlir::Operation *op);

/// True for a pure function that is harmless on any operands, and so can run
/// outside the branch that guards it.
bool isTotalFunction(mlir::Operation *op);

/// Finds the values that pure functions compute from a set of leaves.
class Invariance {
public:
  /// The values that are the same for every thread of a workgroup.
  static Invariance acrossThreads();
  /// The same, with the counters of loops that all of its threads run alike.
  static Invariance acrossThreadsInStep();
  /// The values that a thread has in common with its likes in other workgroups.
  static Invariance acrossWorkgroups();
  /// The values that are the same in every round of `loop`.
  static Invariance across(mlir::Operation *loop);

  bool holdsFor(mlir::Value value);
  bool holdsForAddress(AccessOp op);

private:
  explicit Invariance(std::function<bool(mlir::Value)> isLeaf)
      : isLeaf(std::move(isLeaf)) {}

  std::function<bool(mlir::Value)> isLeaf;
  bool followsCounters = false;
  llvm::DenseMap<mlir::Value, bool> known;
};

/// Applies the rules of `StrideEstimate` to MLIR.
class StrideAnalysis {
public:
  /// Follows `inductionVariable`, or if that is null, the threads along x.
  explicit StrideAnalysis(mlir::Value inductionVariable = {})
      : inductionVariable(inductionVariable) {}

  StrideEstimate get(mlir::Value value);
  /// That of an address, in cells.
  StrideEstimate getForAddress(mlir::Value base, mlir::ValueRange indices);
  StrideEstimate getForAddress(AccessOp op) {
    return getForAddress(op.getBase(), op.getIndices());
  }

private:
  StrideEstimate compute(mlir::Value value);
  StrideEstimate computeResult(mlir::Operation *op);

  mlir::Value inductionVariable;
  llvm::DenseMap<mlir::Value, StrideEstimate> known;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_ANALYSIS_UNIFORMITY_H
