//===- Descriptor.cpp - A memref as separate values -----------------------===//

#include "Conversion/MemRefToPointers/Descriptor.h"

#include "gpuatomic/IR/Types.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace gpuatomic;

LLVM::LLVMPointerType gpuatomic::getPointerType(Type baseType) {
  return LLVM::LLVMPointerType::get(
      baseType.getContext(), getAddressSpace(*getDeclaredSpace(baseType)));
}

Value gpuatomic::addBytes(Emitter &emit, Value pointer, Value bytes) {
  return emit.fold<LLVM::GEPOp>(
      pointer.getType(), emit.getInt(8), pointer,
      emit.resize(bytes, emit.getInt(64), /*isSigned=*/true));
}

Value gpuatomic::castPointer(Emitter &emit, Value pointer, Type type) {
  if (pointer.getType() == type)
    return pointer;
  return emit.create<LLVM::AddrSpaceCastOp>(type, pointer);
}

Descriptor Descriptor::unpack(Emitter &emit, MemRefType type,
                              ValueRange values) {
  auto pick = [&](int64_t known, Value value) {
    return ShapedType::isStatic(known) ? emit.index(known) : value;
  };
  auto [strides, offset] = type.getStridesAndOffset();
  Descriptor result{
      type.getElementType(), values[0], pick(offset, values[1]), {}, {}};
  for (int64_t i = 0, rank = type.getRank(); i < rank; ++i) {
    result.sizes.push_back(pick(type.getDimSize(i), values[2 + i]));
    result.strides.push_back(pick(strides[i], values[2 + rank + i]));
  }
  return result;
}

Descriptor Descriptor::at(Emitter &emit, MemRefType type, Value first,
                          ValueRange dynamic) {
  auto take = [&](int64_t known) -> Value {
    if (ShapedType::isStatic(known))
      return emit.index(known);
    Value value = dynamic.front();
    dynamic = dynamic.drop_front();
    return emit.resize(value, emit.getIndex());
  };
  auto [strides, offset] = type.getStridesAndOffset();
  if (ShapedType::isDynamic(offset))
    offset = 0;
  int64_t bytes = getStorageBits(type.getElementType()) / 8;
  Descriptor result;
  result.element = type.getElementType();
  result.base = addBytes(emit, castPointer(emit, first, getPointerType(type)),
                         emit.index(-offset * bytes));
  result.offset = emit.index(offset);
  result.sizes = llvm::map_to_vector<4>(type.getShape(), take);
  if (!type.getLayout().isIdentity()) {
    result.strides = llvm::map_to_vector<4>(strides, take);
    return result;
  }
  result.strides.assign(type.getRank(), emit.index(1));
  for (int64_t i = type.getRank() - 1; i > 0; --i)
    result.strides[i - 1] = emit.mul(result.strides[i], result.sizes[i]);
  return result;
}

SmallVector<Value> Descriptor::pack() const {
  SmallVector<Value> values = {base, offset};
  llvm::append_range(values, sizes);
  llvm::append_range(values, strides);
  return values;
}

Value Descriptor::getPointer(Emitter &emit, ValueRange indices) const {
  Value position = offset;
  for (auto [index, stride] : llvm::zip(indices, strides))
    position = emit.add(position, emit.mul(index, stride));
  return addBytes(emit, base, emit.mul(position, getStorageBits(element) / 8));
}

Descriptor Descriptor::slice(Emitter &emit, ValueRange firsts,
                             ValueRange counts, ValueRange steps,
                             const llvm::SmallBitVector &dropped) const {
  Descriptor view = {element, base, offset, {}, {}};
  for (auto [i, stride] : llvm::enumerate(strides)) {
    view.offset = emit.add(view.offset, emit.mul(firsts[i], stride));
    if (dropped[i])
      continue;
    view.sizes.push_back(counts[i]);
    view.strides.push_back(emit.mul(stride, steps[i]));
  }
  return view;
}

Descriptor Descriptor::collapse(Emitter &emit, Groups groups) const {
  Descriptor view = {element, base, offset, {}, {}};
  for (ArrayRef<int64_t> group : groups) {
    Value size = sizes[group.front()], stride = strides[group.front()];
    for (int64_t i : group.drop_front()) {
      size = emit.mul(size, sizes[i]);
      // The stride of a dimension of size 1 may be anything.
      stride = emit.select(emit.eq(sizes[i], 1), stride, strides[i]);
    }
    view.sizes.push_back(size);
    view.strides.push_back(stride);
  }
  return view;
}

Descriptor Descriptor::expand(Emitter &emit, Groups groups,
                              ValueRange newSizes) const {
  Descriptor view = {element, base, offset, newSizes, {}};
  view.strides.assign(newSizes.size(), emit.index(1));
  for (auto [group, last] : llvm::zip(groups, strides)) {
    Value stride = last;
    for (int64_t i : llvm::reverse(group)) {
      view.strides[i] = stride;
      stride = emit.mul(stride, newSizes[i]);
    }
  }
  return view;
}
