//===- FlatBuffer.h - A memref argument as one row of cells -----*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_FLATBUFFER_H
#define GPUATOMIC_LIB_TRANSFORMS_FLATBUFFER_H

#include "Transforms/Emitter.h"
#include "gpuatomic/IR/Ops.h"

namespace gpuatomic {

/// Numbers the cells of a strided memref by their distance from its first, so
/// that its views and its dimensions need no care. The gaps of a layout that is
/// not dense get numbers too, which no access has.
class FlatBuffer {
public:
  /// Builds what the other methods use, so the emitter must dominate them.
  FlatBuffer(Emitter &emit, mlir::Value buffer);

  /// The number of the cell at `indices` of the buffer, or of a view of it.
  mlir::Value getNumber(Emitter &emit, mlir::Value view,
                        mlir::ValueRange indices) const;
  Cell getCell(mlir::Value number, Scope scope = Scope::Device) const {
    return Cell(row, number, scope);
  }
  /// One more than the last number, as a launch computes it.
  mlir::Value getSpan() const { return span; }

private:
  mlir::Value buffer, row, span;
  llvm::SmallVector<mlir::Value, 4> strides;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_FLATBUFFER_H
