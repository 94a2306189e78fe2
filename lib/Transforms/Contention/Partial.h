//===- Partial.h - Results that are held ahead of memory --------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_CONTENTION_PARTIAL_H
#define GPUATOMIC_LIB_TRANSFORMS_CONTENTION_PARTIAL_H

#include "Transforms/Emitter.h"
#include "gpuatomic/IR/Ops.h"

namespace gpuatomic {

/// How the operands of one associative op are gathered before they reach its
/// cell. Types narrower than a word are gathered in 32 bits.
class Partial {
public:
  /// `model` must add, not subtract.
  explicit Partial(ModifyOp model);

  static mlir::Type getType(mlir::Type cellType);
  mlir::Type getType() const { return getType(cellType); }

  mlir::Value widen(Emitter &emit, mlir::Value operand) const;
  mlir::Value narrow(Emitter &emit, mlir::Value partial) const;
  mlir::Value getIdentity(Emitter &emit) const;
  mlir::Value combine(Emitter &emit, mlir::Value a, mlir::Value b) const;
  /// An atomic of the model's kind, with its permissions.
  ModifyOp apply(Emitter &emit, mlir::Value value, const Cell &cell) const;

  /// Applies a partial result to its cell, unless it is the identity. So a cell
  /// that no thread touched is not written, and its address is not computed.
  void flush(Emitter &emit, mlir::Value partial,
             llvm::function_ref<Cell()> getCell, bool isSpread) const;
  /// The same, into a cell that holds partial results too.
  void spill(Emitter &emit, mlir::Value partial,
             llvm::function_ref<Cell()> getCell) const;

private:
  mlir::Value isNotIdentity(Emitter &emit, mlir::Value partial) const;

  Kind kind;
  mlir::Type cellType;
  mlir::arith::FastMathFlags fastmath;
  Subnormals subnormals;
};

/// A variable in private memory, declared at the start of the function.
mlir::Value createRegister(Emitter &emit, mlir::Type type);

/// Computes a cell's address again where the emitter is, from what is visible
/// outside `scope`. The address must be invariant in that op.
Cell recompute(Emitter &emit, Cell cell, mlir::Operation *scope);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_CONTENTION_PARTIAL_H
