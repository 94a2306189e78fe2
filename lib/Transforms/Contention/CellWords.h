//===- CellWords.h - A cell that can change lanes ---------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_CONTENTION_CELLWORDS_H
#define GPUATOMIC_LIB_TRANSFORMS_CONTENTION_CELLWORDS_H

#include "Transforms/Emitter.h"
#include "gpuatomic/IR/Ops.h"

namespace gpuatomic {

/// The pointer to `address`. One that is known to be global is made as such,
/// since a shader cannot follow a generic pointer that was an integer.
mlir::Value buildPointer(Emitter &emit, mlir::Value address, mlir::Type type,
                         bool isGlobal);

/// The numbers that tell a cell from others like it: the indices into a memref,
/// or the address in a pointer. They can be shuffled and selected.
Emitter::Values getCellWords(Emitter &emit, const Cell &cell);
/// The cell like `model` that has these words.
Cell withCellWords(Emitter &emit, Cell model, mlir::ValueRange words);
/// Tells whether `a` and `b` differ only in their words.
bool areAlike(const Cell &a, const Cell &b);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_CONTENTION_CELLWORDS_H
