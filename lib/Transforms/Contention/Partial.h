//===- Partial.h - Results that are held ahead of memory --------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_CONTENTION_PARTIAL_H
#define GPUATOMIC_LIB_TRANSFORMS_CONTENTION_PARTIAL_H

#include "Transforms/Emitter.h"
#include "gpuatomic/IR/Ops.h"

namespace gpuatomic {

/// How the operands of associative ops of one kind and type are accumulated
/// before they reach their cells. Types narrower than a word are accumulated in
/// 32 bits.
class Partial {
public:
  /// Has the permissions that all of `models` have.
  explicit Partial(llvm::ArrayRef<ModifyOp> models);

  mlir::Type getType() const;
  /// Widens the scope of `cell` to that of each model.
  Cell widenScope(Cell cell) const;

  /// The partial result that stands for the operand of `op`.
  mlir::Value getOperand(Emitter &emit, ModifyOp op) const {
    return getOperand(emit, op.getKind(), op.getValue());
  }
  mlir::Value getOperand(Emitter &emit, Kind own, mlir::Value operand) const;
  mlir::Value narrow(Emitter &emit, mlir::Value partial) const;
  mlir::Value getIdentity(Emitter &emit) const;
  mlir::Value combine(Emitter &emit, mlir::Value a, mlir::Value b) const;
  /// An atomic of the models' kind, with their permissions.
  ModifyOp apply(Emitter &emit, mlir::Value value, const Cell &cell) const;

  mlir::Value isNotIdentity(Emitter &emit, mlir::Value partial) const;
  /// Applies a partial result to its cell, unless it is the identity. So a cell
  /// that no thread touched is not written, and its address is not computed.
  ModifyOp flush(Emitter &emit, mlir::Value partial,
                 llvm::function_ref<Cell()> getCell) const;

private:
  Kind kind;
  mlir::Type cellType;
  mlir::arith::FastMathFlags fastmath;
  Subnormals subnormals;
  Scope scope;
};

/// Tells later passes that they can gain no more from `op`.
void markFinal(mlir::Operation *op);

/// A variable in private memory, declared outside the control flow around it.
class Register {
public:
  Register(Emitter &emit, mlir::Value first);

  mlir::Value get(Emitter &emit) const;
  void set(Emitter &emit, mlir::Value value) const;

private:
  mlir::Value memory;
};

/// Computes a cell's address again where the emitter is, from what is visible
/// outside `scope`. The address must be invariant in that op.
Cell recompute(Emitter &emit, Cell cell, mlir::Operation *scope);
/// The same, but the values in `done` are replaced, and need not be invariant.
Cell recompute(Emitter &emit, Cell cell, mlir::Operation *scope,
               mlir::IRMapping &done);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_CONTENTION_PARTIAL_H
