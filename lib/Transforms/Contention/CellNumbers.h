//===- CellNumbers.h - The cells of a buffer, as numbers --------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_CONTENTION_CELLNUMBERS_H
#define GPUATOMIC_LIB_TRANSFORMS_CONTENTION_CELLNUMBERS_H

#include "Transforms/FlatBuffer.h"

namespace gpuatomic {

/// Numbers the cells that a table may hold: by their distance from a memref's
/// first cell or from a pointer, or with no base, by their addresses. Any cell
/// has one number, and the number gives the cell back.
class CellNumbers {
public:
  /// `model` is one of the ops on those cells, and `base` may be null. The
  /// emitter must dominate every use of the other methods.
  CellNumbers(Emitter &emit, mlir::Value base, ModifyOp model);

  /// An index. It is all ones for a cell that is not in global memory, and past
  /// 2^32 for one that is before the base.
  mlir::Value getNumber(Emitter &emit, ModifyOp op) const;
  Cell getCell(Emitter &emit, mlir::Value number) const;
  /// One more than the last number of a memref.
  mlir::Value getSpan() const { return flat->getSpan(); }
  bool hasBase() const { return !!base; }

private:
  mlir::Value base;
  mlir::Type pointerType;
  unsigned logBytes;
  std::optional<FlatBuffer> flat;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_CONTENTION_CELLNUMBERS_H
