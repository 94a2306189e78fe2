//===- CellNumbers.cpp - A buffer's cells, as numbers ---------------------===//

#include "Transforms/Contention/CellNumbers.h"

#include "Transforms/Contention/CellWords.h"
#include "gpuatomic/Analysis/Spaces.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace gpuatomic;

CellNumbers::CellNumbers(Emitter &emit, Value base, ModifyOp model)
    : base(base), pointerType(model.getBase().getType()),
      logBytes(llvm::Log2_32(getStorageBits(model.getType()) / 8)) {
  if (isa<MemRefType>(pointerType))
    flat.emplace(emit, base);
}

Value CellNumbers::getNumber(Emitter &emit, ModifyOp op) const {
  if (flat)
    return flat->getNumber(emit, op.getBase(), op.getIndices());
  auto getAddress = [&](Value pointer) -> Value {
    return emit.create<AddressOp>(pointer, ValueRange());
  };
  Value bytes = getAddress(op.getBase());
  Value isNumbered = emit.boolean(true);
  if (base) {
    // The base itself need not be aligned as the cells are.
    bytes = emit.sub(bytes, getAddress(base));
    isNumbered = emit.eq(emit.bitAnd(bytes, (1 << logBytes) - 1), 0);
  }
  if (getSpaces(AccessOp(op)) != Space::Global)
    isNumbered = emit.bitAnd(
        isNumbered, emit.create<InSpaceOp>(Space::Global, op.getBase()));
  return emit.select(isNumbered, emit.shrSigned(bytes, logBytes), -1);
}

Cell CellNumbers::getCell(Emitter &emit, Value number) const {
  number = emit.resize(number, emit.getIndex());
  if (flat)
    return flat->getCell(number);
  Value bytes = emit.toBits(emit.shl(number, logBytes));
  Cell cell(base ? Value(emit.create<LLVM::GEPOp>(pointerType, emit.getInt(8),
                                                  base, bytes))
                 : buildPointer(emit, bytes, pointerType, /*isGlobal=*/true));
  if (getDeclaredSpace(pointerType) == Space::Generic)
    cell.space = Space::Global;
  return cell;
}
