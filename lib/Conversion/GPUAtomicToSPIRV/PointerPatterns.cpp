//===- PointerPatterns.cpp - The llvm dialect's pointers ------------------===//

#include "Conversion/GPUAtomicToSPIRV/Lowering.h"

#include "Conversion/GPUAtomicToSPIRV/Layout.h"
#include "Transforms/Emitter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace gpuatomic;

static LogicalResult lowerGEP(Lowering &lowering, LLVM::GEPOp op) {
  Type i64 = lowering.getInt(64), type;
  Value offset;
  ArrayRef<Value> dynamic = lowering.operands.drop_front();
  for (int32_t raw : op.getRawConstantIndices()) {
    if (auto record = dyn_cast_or_null<LLVM::LLVMStructType>(type)) {
      offset = lowering.create<spirv::IAddOp>(
          offset, lowering.constant(i64, getFieldOffset(record, raw)));
      type = record.getBody()[raw];
      continue;
    }
    auto array = dyn_cast_or_null<LLVM::LLVMArrayType>(type);
    if (type && !array)
      return emitError(
          op.getLoc(),
          "only arrays and structs can be indexed into for SPIR-V");
    type = array ? array.getElementType() : op.getElemType();
    Value index = raw == LLVM::GEPOp::kDynamicIndex
                      ? dynamic.consume_front()
                      : lowering.constant(i64, raw);
    if (index.getType() != i64)
      index = lowering.create<spirv::SConvertOp>(i64, index);
    if (int64_t bytes = getStride(type); bytes != 1)
      index =
          lowering.create<spirv::IMulOp>(index, lowering.constant(i64, bytes));
    offset = offset ? lowering.create<spirv::IAddOp>(offset, index) : index;
  }
  if (lowering.isShader)
    return lowering.replace(
        lowering.create<spirv::IAddOp>(lowering.operands[0], offset));
  return lowering.replace(lowering.create<spirv::PtrAccessChainOp>(
      lowering.operands[0], offset, ValueRange()));
}

static LogicalResult lowerSpaceCast(Lowering &lowering,
                                    LLVM::AddrSpaceCastOp op) {
  Value pointer = lowering.operands[0];
  if (!lowering.isShader)
    pointer = lowering.castToStorage(
        pointer, getKernelStorage(*getDeclaredSpace(op.getType())));
  return lowering.replace(pointer);
}

static LogicalResult lowerPointerCompare(Lowering &lowering, LLVM::ICmpOp op) {
  Emitter emit(lowering.rewriter, op.getLoc());
  auto predicate =
      arith::symbolizeCmpIPredicate(stringifyEnum(op.getPredicate()));
  auto getInteger = [&](Value value) {
    return isa<spirv::PointerType>(value.getType())
               ? lowering.cast(value, lowering.getInt(64))
               : value;
  };
  Value left = getInteger(lowering.operands[0]);
  return lowering.replace(emit.create<arith::CmpIOp>(
      *predicate, left, getInteger(lowering.operands[1])));
}

/// SPIR-V before 1.4 cannot select between pointers.
static LogicalResult lowerPointerSelect(Lowering &lowering, Operation *op) {
  if (!isPointerType(op->getResult(0).getType()))
    return failure();
  Type i64 = lowering.getInt(64);
  Value whenTrue = lowering.cast(lowering.operands[1], i64);
  return lowering.replace(lowering.create<spirv::SelectOp>(
      lowering.operands[0], whenTrue,
      lowering.cast(lowering.operands[2], i64)));
}

/// Variables are arrays of 64-bit words, and are aligned so unasked.
constexpr uint64_t wordBytes = 8;

void gpuatomic::setAlignment(Operation *variable,
                             std::optional<uint64_t> bytes) {
  if (bytes > wordBytes)
    variable->setAttr("location", Builder(variable).getI32IntegerAttr(*bytes));
}

static LogicalResult lowerAlloca(Lowering &lowering, LLVM::AllocaOp op,
                                 SPIRVOptions options) {
  FailureOr<uint64_t> words = countWords(op);
  if (failed(words))
    return failure();
  auto storage = spirv::StorageClass::Function;
  Type array = spirv::ArrayType::get(lowering.getInt(64), *words);
  Value variable = lowering.create<spirv::VariableOp>(
      spirv::PointerType::get(array, storage), storage, nullptr);
  if (options.placeholders)
    setAlignment(variable.getDefiningOp(), op.getAlignment());
  return lowering.replace(lowering.castToStorage(
      variable, getKernelStorage(*getDeclaredSpace(op.getType()))));
}

static LogicalResult lowerAddressOf(Lowering &lowering, LLVM::AddressOfOp op) {
  auto variable = lowering.getModule().lookupSymbol<spirv::GlobalVariableOp>(
      op.getGlobalName());
  if (!variable)
    return failure();
  return lowering.replace(lowering.create<spirv::AddressOfOp>(variable));
}

template <typename OpT>
static LogicalResult lowerPlainAccess(Lowering &lowering, OpT op,
                                      bool synchronizes, SPIRVOptions options) {
  constexpr bool isStore = std::is_same_v<OpT, LLVM::StoreOp>;
  if (op.getOrdering() != LLVM::AtomicOrdering::not_atomic)
    return emitError(op.getLoc(), "write atomic accesses as gpuatomic ops");
  Type type =
      isStore ? op->getOperand(0).getType() : op->getResult(0).getType();
  type = isPointerType(type) ? lowering.getInt(64)
                             : lowering.converter.convertType(type);
  if (!type)
    return failure();
  FailureOr<Value> pointer = lowering.getPointer(isStore, type);
  if (failed(pointer))
    return failure();

  using spirv::MemoryAccess;
  auto pointerType = cast<spirv::PointerType>(pointer->getType());
  MemoryAccess access = MemoryAccess::Aligned;
  if (op.getVolatile_())
    access = access | MemoryAccess::Volatile;
  // In Vulkan's memory model, barriers order only the accesses marked so.
  if (lowering.isShader && synchronizes &&
      pointerType.getStorageClass() != spirv::StorageClass::Private)
    access = access | MemoryAccess::NonPrivatePointer;
  auto accessAttr = spirv::MemoryAccessAttr::get(op.getContext(), access);
  uint64_t bytes = op.getAlignment().value_or(
      getStorageBits(getElementTypeOrSelf(type)) / 8);
  // Without placeholders, no variable could be given more.
  if (!lowering.isShader && !options.placeholders)
    bytes = std::min(bytes, wordBytes);
  IntegerAttr alignment = lowering.rewriter.getI32IntegerAttr(bytes);

  if (!isStore)
    return lowering.replace(
        lowering.create<spirv::LoadOp>(*pointer, accessAttr, alignment));
  Value value =
      lowering.cast(lowering.operands[0], pointerType.getPointeeType());
  lowering.rewriter.replaceOpWithNewOp<spirv::StoreOp>(op, *pointer, value,
                                                       accessAttr, alignment);
  return success();
}

void gpuatomic::populatePointerPatterns(const SPIRVTypeConverter &converter,
                                        RewritePatternSet &patterns,
                                        bool synchronizes,
                                        SPIRVOptions options) {
  addLowering<LLVM::GEPOp>(converter, patterns, lowerGEP);
  addLowering<LLVM::AddrSpaceCastOp>(converter, patterns, lowerSpaceCast);
  addLowering<LLVM::ICmpOp>(converter, patterns, lowerPointerCompare);
  addLowering<arith::SelectOp, LLVM::SelectOp>(converter, patterns,
                                               lowerPointerSelect);
  addLowering<LLVM::AllocaOp>(converter, patterns,
                              [=](Lowering &lowering, LLVM::AllocaOp op) {
                                return lowerAlloca(lowering, op, options);
                              });
  addLowering<LLVM::AddressOfOp>(converter, patterns, lowerAddressOf);
  addLowering<LLVM::PtrToIntOp, LLVM::IntToPtrOp>(
      converter, patterns, [](Lowering &lowering, Operation *) {
        return lowering.replace(lowering.operands[0]);
      });
  addLowering<LLVM::ZeroOp>(
      converter, patterns, [](Lowering &lowering, Operation *) {
        return lowering.replace(lowering.constant(lowering.getInt(64), 0));
      });
  addLowering<LLVM::ConstantOp>(
      converter, patterns, [](Lowering &lowering, LLVM::ConstantOp op) {
        auto value = dyn_cast<TypedAttr>(op.getValue());
        if (!value)
          return failure();
        lowering.rewriter.replaceOp(
            op, Emitter(lowering.rewriter, op.getLoc())
                    .resize(lowering.create<arith::ConstantOp>(value),
                            op.getType()));
        return success();
      });
  addLowering<LLVM::LoadOp, LLVM::StoreOp>(
      converter, patterns, [=](Lowering &lowering, auto op) {
        return lowerPlainAccess(lowering, op, synchronizes, options);
      });
}
