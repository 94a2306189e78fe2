//===- PointerPatterns.cpp - The llvm dialect's pointers ------------------===//

#include "Conversion/GPUAtomicToSPIRV/Speller.h"

#include "Conversion/GPUAtomicToSPIRV/Layout.h"
#include "Transforms/Emitter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace gpuatomic;

static LogicalResult spellGEP(Speller &spell, LLVM::GEPOp op) {
  Type i64 = spell.getInt(64), type;
  Value offset;
  ArrayRef<Value> dynamic = spell.operands.drop_front();
  for (int32_t raw : op.getRawConstantIndices()) {
    if (auto record = dyn_cast_or_null<LLVM::LLVMStructType>(type)) {
      offset = spell.create<spirv::IAddOp>(
          offset, spell.constant(i64, getFieldOffset(record, raw)));
      type = record.getBody()[raw];
      continue;
    }
    auto array = dyn_cast_or_null<LLVM::LLVMArrayType>(type);
    if (type && !array)
      return emitError(
          op.getLoc(),
          "only arrays and structs can be indexed into for SPIR-V");
    type = array ? array.getElementType() : op.getElemType();
    Value index = raw == LLVM::GEPOp::kDynamicIndex ? dynamic.consume_front()
                                                    : spell.constant(i64, raw);
    if (index.getType() != i64)
      index = spell.create<spirv::SConvertOp>(i64, index);
    if (int64_t bytes = getStride(type); bytes != 1)
      index = spell.create<spirv::IMulOp>(index, spell.constant(i64, bytes));
    offset = offset ? spell.create<spirv::IAddOp>(offset, index) : index;
  }
  if (spell.isShader)
    return spell.replace(
        spell.create<spirv::IAddOp>(spell.operands[0], offset));
  return spell.replace(spell.create<spirv::PtrAccessChainOp>(
      spell.operands[0], offset, ValueRange()));
}

static LogicalResult spellSpaceCast(Speller &spell, LLVM::AddrSpaceCastOp op) {
  Value pointer = spell.operands[0];
  if (!spell.isShader)
    pointer = spell.castToStorage(
        pointer, getKernelStorage(*getDeclaredSpace(op.getType())));
  return spell.replace(pointer);
}

static LogicalResult spellPointerCompare(Speller &spell, LLVM::ICmpOp op) {
  Emitter emit(spell.rewriter, op.getLoc());
  auto predicate =
      arith::symbolizeCmpIPredicate(stringifyEnum(op.getPredicate()));
  auto getInteger = [&](Value value) {
    return isa<spirv::PointerType>(value.getType())
               ? spell.cast(value, spell.getInt(64))
               : value;
  };
  Value left = getInteger(spell.operands[0]);
  return spell.replace(emit.create<arith::CmpIOp>(
      *predicate, left, getInteger(spell.operands[1])));
}

/// SPIR-V before 1.4 cannot select between pointers.
static LogicalResult spellPointerSelect(Speller &spell, Operation *op) {
  if (!isPointerType(op->getResult(0).getType()))
    return failure();
  Type i64 = spell.getInt(64);
  Value whenTrue = spell.cast(spell.operands[1], i64);
  return spell.replace(spell.create<spirv::SelectOp>(
      spell.operands[0], whenTrue, spell.cast(spell.operands[2], i64)));
}

static LogicalResult spellAlloca(Speller &spell, LLVM::AllocaOp op) {
  FailureOr<uint64_t> words = countWords(op);
  if (failed(words))
    return failure();
  auto storage = spirv::StorageClass::Function;
  Type array = spirv::ArrayType::get(spell.getInt(64), *words);
  Value variable = spell.create<spirv::VariableOp>(
      spirv::PointerType::get(array, storage), storage, nullptr);
  return spell.replace(spell.castToStorage(
      variable, getKernelStorage(*getDeclaredSpace(op.getType()))));
}

static LogicalResult spellAddressOf(Speller &spell, LLVM::AddressOfOp op) {
  auto variable = spell.getModule().lookupSymbol<spirv::GlobalVariableOp>(
      op.getGlobalName());
  if (!variable)
    return failure();
  return spell.replace(spell.create<spirv::AddressOfOp>(variable));
}

template <typename OpT>
static LogicalResult spellPlainAccess(Speller &spell, OpT op,
                                      bool synchronizes) {
  constexpr bool isStore = std::is_same_v<OpT, LLVM::StoreOp>;
  if (op.getOrdering() != LLVM::AtomicOrdering::not_atomic)
    return emitError(op.getLoc(), "write atomic accesses as gpuatomic ops");
  Type type =
      isStore ? op->getOperand(0).getType() : op->getResult(0).getType();
  type = isPointerType(type) ? spell.getInt(64)
                             : spell.converter.convertType(type);
  if (!type)
    return failure();
  FailureOr<Value> pointer = spell.getPointer(isStore, type);
  if (failed(pointer))
    return failure();

  using spirv::MemoryAccess;
  auto pointerType = cast<spirv::PointerType>(pointer->getType());
  MemoryAccess access = MemoryAccess::Aligned;
  if (op.getVolatile_())
    access = access | MemoryAccess::Volatile;
  // In Vulkan's memory model, barriers order only the accesses marked so.
  if (spell.isShader && synchronizes &&
      pointerType.getStorageClass() != spirv::StorageClass::Private)
    access = access | MemoryAccess::NonPrivatePointer;
  auto accessAttr = spirv::MemoryAccessAttr::get(op.getContext(), access);
  IntegerAttr alignment =
      spell.rewriter.getI32IntegerAttr(op.getAlignment().value_or(
          getStorageBits(getElementTypeOrSelf(type)) / 8));

  if (!isStore)
    return spell.replace(
        spell.create<spirv::LoadOp>(*pointer, accessAttr, alignment));
  Value value = spell.cast(spell.operands[0], pointerType.getPointeeType());
  spell.rewriter.replaceOpWithNewOp<spirv::StoreOp>(op, *pointer, value,
                                                    accessAttr, alignment);
  return success();
}

void gpuatomic::populatePointerPatterns(const SPIRVTypeConverter &converter,
                                        RewritePatternSet &patterns,
                                        bool synchronizes) {
  addSpelling<LLVM::GEPOp>(converter, patterns, spellGEP);
  addSpelling<LLVM::AddrSpaceCastOp>(converter, patterns, spellSpaceCast);
  addSpelling<LLVM::ICmpOp>(converter, patterns, spellPointerCompare);
  addSpelling<arith::SelectOp, LLVM::SelectOp>(converter, patterns,
                                               spellPointerSelect);
  addSpelling<LLVM::AllocaOp>(converter, patterns, spellAlloca);
  addSpelling<LLVM::AddressOfOp>(converter, patterns, spellAddressOf);
  addSpelling<LLVM::PtrToIntOp, LLVM::IntToPtrOp>(
      converter, patterns, [](Speller &spell, Operation *) {
        return spell.replace(spell.operands[0]);
      });
  addSpelling<LLVM::ZeroOp>(
      converter, patterns, [](Speller &spell, Operation *) {
        return spell.replace(spell.constant(spell.getInt(64), 0));
      });
  addSpelling<LLVM::ConstantOp>(
      converter, patterns, [](Speller &spell, LLVM::ConstantOp op) {
        auto value = dyn_cast<TypedAttr>(op.getValue());
        if (!value)
          return failure();
        spell.rewriter.replaceOp(
            op,
            Emitter(spell.rewriter, op.getLoc())
                .resize(spell.create<arith::ConstantOp>(value), op.getType()));
        return success();
      });
  addSpelling<LLVM::LoadOp, LLVM::StoreOp>(
      converter, patterns, [=](Speller &spell, auto op) {
        return spellPlainAccess(spell, op, synchronizes);
      });
}
