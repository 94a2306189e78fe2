//===- Types.cpp - The types of atomic values and locations ---------------===//

#include "gpuatomic/IR/Types.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Ptr/IR/PtrAttrs.h"
#include "mlir/Dialect/Ptr/IR/PtrTypes.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVAttributes.h"

using namespace mlir;
using namespace gpuatomic;

constexpr int64_t maxLanes = 16;

bool gpuatomic::isPointerType(Type type) {
  return isa<LLVM::LLVMPointerType, ptr::PtrType>(type);
}

bool gpuatomic::isBaseType(Type type) {
  return isa<MemRefType>(type) || isPointerType(type);
}

bool gpuatomic::isAtomicType(Type type) {
  if (auto vector = dyn_cast<VectorType>(type))
    return vector.getRank() == 1 && !vector.isScalable() &&
           vector.getNumElements() <= maxLanes &&
           vector.getElementType().isIntOrIndexOrFloat() &&
           getScalar(vector.getElementType()).value_or(Scalar::I1) !=
               Scalar::I1;
  return isPointerType(type) || getScalar(type) || type.isSignlessInteger(128);
}

unsigned gpuatomic::getStorageBits(Type type, unsigned indexBits) {
  if (auto vector = dyn_cast<VectorType>(type))
    return vector.getNumElements() *
           getStorageBits(vector.getElementType(), indexBits);
  if (auto complex = dyn_cast<ComplexType>(type))
    return 2 * getStorageBits(complex.getElementType());
  if (type.isIntOrFloat())
    return llvm::alignTo(type.getIntOrFloatBitWidth(), 8);
  return type.isIndex() ? indexBits : 64;
}

std::optional<Scalar> gpuatomic::getScalar(Type type) {
  auto complex = dyn_cast<ComplexType>(type);
  const std::pair<bool, Scalar> cases[] = {
      {type.isSignlessInteger(1), Scalar::I1},
      {type.isSignlessInteger(8), Scalar::I8},
      {type.isSignlessInteger(16), Scalar::I16},
      {type.isSignlessInteger(32), Scalar::I32},
      {type.isSignlessInteger(64) || type.isIndex(), Scalar::I64},
      {type.isF16(), Scalar::F16},
      {type.isBF16(), Scalar::BF16},
      {type.isF32(), Scalar::F32},
      {type.isF64(), Scalar::F64},
      {complex && complex.getElementType().isF32(), Scalar::ComplexF32},
      {complex && complex.getElementType().isF64(), Scalar::ComplexF64}};
  for (auto [matches, scalar] : cases)
    if (matches)
      return scalar;
  return std::nullopt;
}

unsigned gpuatomic::getAddressSpace(Space space) {
  switch (space) {
  case Space::Global:
    return 1;
  case Space::Workgroup:
    return 3;
  case Space::Private:
    return 5;
  case Space::Cluster:
    return 7;
  case Space::Generic:
    return 0;
  }
  llvm_unreachable("unknown space");
}

static std::optional<Space> getSpace(uint64_t addressSpace) {
  // SPIR's number for generic memory; the others are NVPTX's and AMDGPU's.
  if (addressSpace == 4)
    return Space::Generic;
  for (Space space : {Space::Global, Space::Workgroup, Space::Private,
                      Space::Generic, Space::Cluster})
    if (addressSpace == getAddressSpace(space))
      return space;
  return std::nullopt;
}

static std::optional<Space> getSpace(spirv::StorageClass storage) {
  switch (storage) {
  case spirv::StorageClass::CrossWorkgroup:
  case spirv::StorageClass::StorageBuffer:
  case spirv::StorageClass::PhysicalStorageBuffer:
    return Space::Global;
  case spirv::StorageClass::Workgroup:
    return Space::Workgroup;
  case spirv::StorageClass::Function:
  case spirv::StorageClass::Private:
    return Space::Private;
  case spirv::StorageClass::Generic:
    return Space::Generic;
  default:
    return std::nullopt;
  }
}

static std::optional<Space> getSpace(Attribute memorySpace) {
  if (!memorySpace || isa<ptr::GenericSpaceAttr>(memorySpace))
    return Space::Generic;
  if (auto number = dyn_cast<IntegerAttr>(memorySpace))
    return getSpace(number.getValue().getLimitedValue());
  if (auto space = dyn_cast<LLVM::LLVMAddrSpaceAttrInterface>(memorySpace))
    return getSpace(space.getAddressSpace());
  if (auto storage = dyn_cast<spirv::StorageClassAttr>(memorySpace))
    return getSpace(storage.getValue());
  if (auto space = dyn_cast<gpu::AddressSpaceAttr>(memorySpace))
    return symbolizeSpace(gpu::stringifyAddressSpace(space.getValue()));
  return std::nullopt;
}

std::optional<Space> gpuatomic::getDeclaredSpace(Type baseType) {
  if (auto pointer = dyn_cast<LLVM::LLVMPointerType>(baseType))
    return getSpace(pointer.getAddressSpace());
  if (auto pointer = dyn_cast<ptr::PtrType>(baseType))
    return getSpace(pointer.getMemorySpace());
  if (auto memref = dyn_cast<BaseMemRefType>(baseType))
    return getSpace(memref.getMemorySpace());
  return std::nullopt;
}
