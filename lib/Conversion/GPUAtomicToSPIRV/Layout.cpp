//===- Layout.cpp - Sizes of the llvm dialect's types ---------------------===//

#include "Conversion/GPUAtomicToSPIRV/Layout.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace gpuatomic;

static uint64_t getAlignment(Type type) {
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(type))
    return getAlignment(array.getElementType());
  auto record = dyn_cast<LLVM::LLVMStructType>(type);
  if (!record)
    return getStride(type);
  uint64_t largest = 1;
  if (!record.isPacked())
    for (Type field : record.getBody())
      largest = std::max(largest, getAlignment(field));
  return largest;
}

/// The field after the last one is at the next struct's start.
uint64_t gpuatomic::getFieldOffset(LLVM::LLVMStructType type, unsigned field) {
  uint64_t offset = 0;
  for (auto [position, member] : llvm::enumerate(type.getBody())) {
    if (!type.isPacked())
      offset = llvm::alignTo(offset, getAlignment(member));
    if (position == field)
      return offset;
    offset += getStride(member);
  }
  return llvm::alignTo(offset, getAlignment(type));
}

uint64_t gpuatomic::getStride(Type type) {
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(type))
    return array.getNumElements() * getStride(array.getElementType());
  if (auto record = dyn_cast<LLVM::LLVMStructType>(type))
    return getFieldOffset(record, record.getBody().size());
  return llvm::PowerOf2Ceil(
      std::max<uint64_t>(DataLayout().getTypeSize(type), 1));
}

FailureOr<uint64_t> gpuatomic::countWords(LLVM::AllocaOp alloca) {
  APInt count;
  if (!matchPattern(alloca.getArraySize(), m_ConstantInt(&count)))
    return emitError(alloca.getLoc(), "private memory must have a static size");
  uint64_t bytes = count.getZExtValue() * getStride(alloca.getElemType());
  return std::max<uint64_t>(llvm::divideCeil(bytes, 8), 1);
}
