//===- CellWords.cpp - A cell that can change lanes -----------------------===//

#include "Transforms/Contention/CellWords.h"

#include "gpuatomic/Analysis/Spaces.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace gpuatomic;

Value gpuatomic::buildPointer(Emitter &emit, Value address, Type type,
                              bool isGlobal) {
  Type named = type;
  if (isGlobal && getDeclaredSpace(type) == Space::Generic)
    named = LLVM::LLVMPointerType::get(type.getContext(),
                                       getAddressSpace(Space::Global));
  return emit.fold<LLVM::AddrSpaceCastOp>(
      type, emit.create<LLVM::IntToPtrOp>(named, address));
}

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
    model.base = buildPointer(emit, emit.toBits(words[0]), type,
                              getSpaces(model.base) == Space::Global);
  return model;
}

bool gpuatomic::areAlike(const Cell &a, const Cell &b) {
  return a.base.getType() == b.base.getType() && a.space == b.space &&
         (a.base == b.base || !isa<MemRefType>(a.base.getType()));
}
