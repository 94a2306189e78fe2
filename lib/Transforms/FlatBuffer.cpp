//===- FlatBuffer.cpp - A memref argument as one row of cells -------------===//

#include "Transforms/FlatBuffer.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace gpuatomic;

FlatBuffer::FlatBuffer(Emitter &emit, Value buffer) : buffer(buffer) {
  auto layout = emit.create<memref::ExtractStridedMetadataOp>(buffer);
  strides = getValueOrCreateConstantIndexOp(emit.builder, emit.loc,
                                            layout.getConstifiedMixedStrides());
  Value length = emit.index(1), hasCells = length;
  SmallVector<Value> sizes = getValueOrCreateConstantIndexOp(
      emit.builder, emit.loc, layout.getConstifiedMixedSizes());
  for (auto [size, stride] : llvm::zip(sizes, strides)) {
    length = emit.add(length, emit.mul(emit.sub(size, 1), stride));
    hasCells = emit.min(hasCells, size);
  }
  span = emit.mul(length, hasCells);

  auto type = cast<MemRefType>(buffer.getType());
  auto rowType = MemRefType::get(
      ShapedType::kDynamic, type.getElementType(),
      StridedLayoutAttr::get(type.getContext(), ShapedType::kDynamic, 1),
      type.getMemorySpace());
  row = emit.create<memref::ReinterpretCastOp>(
      rowType, buffer, OpFoldResult(layout.getOffset()), OpFoldResult(span),
      OpFoldResult(emit.builder.getIndexAttr(1)));
}

Value FlatBuffer::getNumber(Emitter &emit, Value view,
                            ValueRange indices) const {
  Value number = emit.index(0);
  if (view == buffer) {
    for (auto [index, stride] : llvm::zip(indices, strides))
      number = emit.add(number, emit.mul(index, stride));
    return number;
  }
  Value address = emit.create<AddressOp>(view, indices);
  Value bytes = emit.sub(address, emit.create<AddressOp>(row, number));
  Type element = cast<MemRefType>(buffer.getType()).getElementType();
  return emit.div(bytes, getStorageBits(element) / 8);
}
