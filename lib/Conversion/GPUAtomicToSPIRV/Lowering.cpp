//===- Lowering.cpp - What the SPIR-V patterns share ----------------------===//

#include "Conversion/GPUAtomicToSPIRV/Lowering.h"

#include "Conversion/GPUAtomicToSPIRV/ShaderVariables.h"
#include "gpuatomic/SPIRV/Binary.h"

using namespace mlir;
using namespace gpuatomic;

using spirv::StorageClass;

Lowering::Lowering(Operation *op, ArrayRef<Value> operands,
                   const SPIRVTypeConverter &converter,
                   ConversionPatternRewriter &rewriter)
    : op(op), operands(operands), converter(converter), rewriter(rewriter),
      isShader(!converter.allows(spirv::Capability::Kernel)) {}

StorageClass gpuatomic::getKernelStorage(Space space) {
  switch (space) {
  case Space::Global:
    return StorageClass::CrossWorkgroup;
  case Space::Workgroup:
  case Space::Cluster:
    return StorageClass::Workgroup;
  case Space::Private:
    return StorageClass::Function;
  case Space::Generic:
    return StorageClass::Generic;
  }
  llvm_unreachable("unknown space");
}

Value Lowering::constant(Type type, int64_t number) {
  return create<spirv::ConstantOp>(type, rewriter.getIntegerAttr(type, number));
}

Value Lowering::cast(Value value, Type type) {
  Type from = value.getType();
  if (from == type)
    return value;
  bool fromPointer = isa<spirv::PointerType>(from);
  if (fromPointer != isa<spirv::PointerType>(type))
    return fromPointer
               ? create<spirv::ConvertPtrToUOp>(type, value).getResult()
               : create<spirv::ConvertUToPtrOp>(type, value).getResult();
  if (from.isInteger() && type.isInteger())
    return create<spirv::UConvertOp>(type, value);
  return create<spirv::BitcastOp>(type, value);
}

LogicalResult Lowering::replace(Value value) {
  Type type = converter.convertType(op->getResult(0).getType());
  if (!type)
    return rewriter.notifyMatchFailure(op, "has a type that SPIR-V lacks");
  rewriter.replaceOp(op, cast(value, type));
  return success();
}

Value Lowering::castToStorage(Value pointer, StorageClass storage) {
  auto from = llvm::cast<spirv::PointerType>(pointer.getType());
  if (from.getStorageClass() == storage)
    return pointer;
  Type type = spirv::PointerType::get(from.getPointeeType(), storage);
  if (storage == StorageClass::Generic)
    return create<spirv::PtrCastToGenericOp>(type, pointer);
  return create<spirv::GenericCastToPtrOp>(type, pointer);
}

Value Lowering::callPlaceholder(const Twine &name, TypeRange results,
                                ValueRange arguments) {
  MLIRContext *context = rewriter.getContext();
  StringAttr symbol = rewriter.getStringAttr(spirvPlaceholderPrefix + name);
  if (!getModule().lookupSymbol(symbol)) {
    OpBuilder::InsertionGuard guard(rewriter);
    rewriter.setInsertionPointToStart(getModule().getBody());
    auto function = create<spirv::FuncOp>(
        symbol.getValue(),
        rewriter.getFunctionType(arguments.getTypes(), results));
    auto pointer = dyn_cast<spirv::PointerType>(arguments.front().getType());
    if (pointer &&
        pointer.getStorageClass() == StorageClass::PhysicalStorageBuffer)
      function.setArgAttr(
          0, spirv::DecorationAttr::name,
          spirv::DecorationAttr::get(context, spirv::Decoration::Aliased));
    function.setLinkageAttributesAttr(spirv::LinkageAttributesAttr::get(
        context, symbol,
        spirv::LinkageTypeAttr::get(context, spirv::LinkageType::Import)));
  }
  return create<spirv::FunctionCallOp>(
             results, arguments,
             rewriter.getNamedAttr("callee", FlatSymbolRefAttr::get(symbol)))
      .getReturnValue();
}

spirv::Scope Lowering::getScope(Scope scope) {
  switch (scope) {
  case Scope::Subgroup:
    return spirv::Scope::Subgroup;
  case Scope::Workgroup:
    return spirv::Scope::Workgroup;
  case Scope::Cluster:
  case Scope::Device:
    return spirv::Scope::Device;
  case Scope::System:
    return spirv::Scope::CrossDevice;
  }
  llvm_unreachable("unknown scope");
}

spirv::MemorySemantics Lowering::getSemantics(Order order) {
  using Bits = spirv::MemorySemantics;
  if (order == Order::Relaxed)
    return Bits::None;
  // Both memories, since a flag in one may guard data in the other.
  Bits bits = Bits::WorkgroupMemory |
              (isShader ? Bits::UniformMemory : Bits::CrossWorkgroupMemory);
  spirv::ModuleOp module = getModule();
  if (module && module.getMemoryModel() == spirv::MemoryModel::Vulkan)
    bits = bits | (acquires(order) ? Bits::MakeVisible : Bits::None) |
           (releases(order) ? Bits::MakeAvailable : Bits::None);
  if (order == Order::SeqCst)
    return bits | Bits::SequentiallyConsistent;
  if (order == Order::AcqRel)
    return bits | Bits::AcquireRelease;
  return bits | (acquires(order) ? Bits::Acquire : Bits::Release);
}

//===----------------------------------------------------------------------===//
// Locations
//===----------------------------------------------------------------------===//

static MemRefType getMemRefType(Operation *op, unsigned operand) {
  return dyn_cast<MemRefType>(op->getOperand(operand).getType());
}

Value Lowering::getKernelPointer(unsigned base) {
  MemRefType memref = getMemRefType(op, base);
  if (!memref || operands.size() - base - 1 != size_t(memref.getRank()))
    return operands[base];
  return spirv::getElementPtr(converter, memref, operands[base],
                              operands.drop_front(base + 1), op->getLoc(),
                              rewriter);
}

/// The bytes from the start of a memref's variable to the location.
Value Lowering::getShaderOffset(unsigned base) {
  MemRefType memref = getMemRefType(op, base);
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  if (failed(memref.getStridesAndOffset(strides, offset)) ||
      ShapedType::isDynamic(offset) || ShapedType::isDynamicShape(strides))
    return nullptr;
  Type index = converter.getIndexType();
  Value position = spirv::linearizeIndex(operands.drop_front(base + 1), strides,
                                         offset, index, op->getLoc(), rewriter);
  unsigned bits =
      getStorageBits(memref.getElementType(), converter.getIndexTypeBitwidth());
  return create<spirv::IMulOp>(position, constant(index, bits / 8));
}

Value Lowering::getAddress(unsigned base) {
  if (isShader && getMemRefType(op, base))
    return getShaderOffset(base);
  Value pointer = isShader ? operands[base] : getKernelPointer(base);
  return pointer ? cast(pointer, converter.getIndexType()) : nullptr;
}

FailureOr<Value> Lowering::getPointer(unsigned base, Type type, View view,
                                      std::optional<Space> space) {
  if (isShader)
    return getMemRefType(op, base) ? getBufferPointer(base, type, view)
                                   : getShaderPointer(base, type, view);

  Value pointer = getKernelPointer(base);
  if (!pointer)
    return emitError(op->getLoc(),
                     "upstream's SPIR-V types need a static layout");
  if (space)
    pointer = castToStorage(pointer, getKernelStorage(*space));
  auto storage =
      llvm::cast<spirv::PointerType>(pointer.getType()).getStorageClass();
  if (view == View::Word || view == View::Imag) {
    // Stepping back, unlike a cast from an integer, lets the driver see which
    // buffer the pointer is in.
    Type i64 = getInt(64);
    Value bytes = constant(i64, view == View::Word ? 3 : 8);
    if (view == View::Word)
      bytes = create<spirv::SNegateOp>(
          create<spirv::BitwiseAndOp>(cast(pointer, i64), bytes));
    pointer = cast(pointer, spirv::PointerType::get(getInt(8), storage));
    pointer = create<spirv::PtrAccessChainOp>(pointer, bytes, ValueRange());
  }
  return cast(pointer, spirv::PointerType::get(type, storage));
}

FailureOr<Value> Lowering::getShaderPointer(unsigned base, Type type,
                                            View view) {
  Value address = operands[base];
  auto variable = op->getAttrOfType<FlatSymbolRefAttr>(variableAttrName);
  if (!variable) {
    if (view == View::Word)
      address = create<spirv::BitwiseAndOp>(address, constant(getInt(64), ~3));
    return cast(address, spirv::PointerType::get(
                             type, StorageClass::PhysicalStorageBuffer));
  }
  // The low half of the address is the offset in the variable.
  Type i32 = getInt(32);
  Value index = create<spirv::ShiftRightLogicalOp>(
      cast(address, i32),
      constant(i32, llvm::Log2_32(getStorageBits(type) / 8)));
  Value array = create<spirv::AddressOfOp>(
      getModule().lookupSymbol<spirv::GlobalVariableOp>(variable));
  return create<spirv::AccessChainOp>(array, index).getResult();
}
