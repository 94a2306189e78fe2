//===- Variation.h - How values differ between threads ----------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_ANALYSIS_VARIATION_H
#define GPUATOMIC_LIB_ANALYSIS_VARIATION_H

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
  /// The values that are the same for every thread of a launch.
  static Invariance acrossLaunch();
  /// The values that are the same for every thread of a workgroup.
  static Invariance acrossWorkgroup();
  /// The values that are the same in every round of `loop`.
  static Invariance across(mlir::Operation *loop);

  bool holdsFor(mlir::Value value);
  bool holdsForAddress(AccessOp op);

private:
  explicit Invariance(std::function<bool(mlir::Value)> isLeaf)
      : isLeaf(std::move(isLeaf)) {}

  std::function<bool(mlir::Value)> isLeaf;
  llvm::DenseMap<mlir::Value, bool> known;
};

/// Guesses how a value changes from one thread, or one round of a loop, to the
/// next. It picks what is worth doing. Nothing is legal because of it.
class Progression {
public:
  enum class Step : uint8_t { Zero, One, Unknown };

  /// Follows `inductionVariable`, or if that is null, the threads along x.
  explicit Progression(mlir::Value inductionVariable = {})
      : inductionVariable(inductionVariable) {}

  Step getStep(mlir::Value value);
  /// Tells whether neighbours mostly reach adjacent cells.
  bool isContiguous(AccessOp op);
  /// Tells whether neighbours mostly reach the same cell.
  bool isShared(AccessOp op);

private:
  Step computeStep(mlir::Value value);

  mlir::Value inductionVariable;
  llvm::DenseMap<mlir::Value, Step> known;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_ANALYSIS_VARIATION_H
