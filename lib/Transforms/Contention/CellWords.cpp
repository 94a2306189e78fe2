//===- CellWords.cpp - A cell that can change lanes -----------------------===//

#include "Transforms/Contention/CellWords.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace gpuatomic;

Emitter::Values gpuatomic::getCellWords(Emitter &emit, const Cell &cell) {
  if (isa<MemRefType>(cell.base.getType()))
    return cell.indices;
  return {emit.create<AddressOp>(cell.base, ValueRange())};
}

Cell gpuatomic::withCellWords(Emitter &emit, Cell model, ValueRange words) {
  Type type = model.base.getType();
  if (isa<MemRefType>(type))
    model.indices.assign(words.begin(), words.end());
  else
    model.base = emit.create<LLVM::IntToPtrOp>(type, emit.toBits(words[0]));
  return model;
}

bool gpuatomic::areAlike(const Cell &a, const Cell &b) {
  return a.base.getType() == b.base.getType() && a.space == b.space &&
         (a.base == b.base || !isa<MemRefType>(a.base.getType()));
}
