//===- KernelPatterns.cpp - The rest of a kernel on pointers --------------===//
//
// What upstream's conversions lack, or get wrong for a target's environment.
//
//===----------------------------------------------------------------------===//

#include "Conversion/GPUAtomicToSPIRV/Speller.h"

#include "Transforms/Emitter.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace gpuatomic;

static LogicalResult replace(Speller &spell, Value value) {
  Type type = spell.converter.convertType(spell.op->getResult(0).getType());
  if (!type)
    return failure();
  spell.rewriter.replaceOp(spell.op, spell.cast(value, type));
  return success();
}

//===----------------------------------------------------------------------===//
// Pointers
//===----------------------------------------------------------------------===//

static LogicalResult spellGEP(Speller &spell, LLVM::GEPOp op) {
  DataLayout layout = DataLayout::closest(op);
  Type i64 = spell.getInt(64), type;
  Value offset;
  ArrayRef<Value> dynamic = spell.operands.drop_front();
  for (int32_t raw : op.getRawConstantIndices()) {
    auto array = dyn_cast_or_null<LLVM::LLVMArrayType>(type);
    if (type && !array)
      return emitError(op.getLoc(),
                       "only arrays can be indexed into for SPIR-V");
    type = array ? array.getElementType() : op.getElemType();
    Value index = raw == LLVM::GEPOp::kDynamicIndex ? dynamic.consume_front()
                                                    : spell.constant(i64, raw);
    if (index.getType() != i64)
      index = spell.create<spirv::SConvertOp>(i64, index);
    if (int64_t bytes = layout.getTypeSize(type); bytes != 1)
      index = spell.create<spirv::IMulOp>(index, spell.constant(i64, bytes));
    offset = offset ? spell.create<spirv::IAddOp>(offset, index) : index;
  }
  if (spell.isShader)
    return replace(spell,
                   spell.create<spirv::IAddOp>(spell.operands[0], offset));
  return replace(spell, spell.create<spirv::PtrAccessChainOp>(
                            spell.operands[0], offset, ValueRange()));
}

static LogicalResult spellSpaceCast(Speller &spell, LLVM::AddrSpaceCastOp op) {
  Value pointer = spell.operands[0];
  if (!spell.isShader)
    pointer = spell.castToStorage(
        pointer, getKernelStorage(*getDeclaredSpace(op.getType())));
  return replace(spell, pointer);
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
  return replace(spell, emit.create<arith::CmpIOp>(
                            *predicate, left, getInteger(spell.operands[1])));
}

/// SPIR-V before 1.4 cannot select between pointers.
static LogicalResult spellPointerSelect(Speller &spell, Operation *op) {
  if (!isPointerType(op->getResult(0).getType()))
    return failure();
  Type i64 = spell.getInt(64);
  Value whenTrue = spell.cast(spell.operands[1], i64);
  return replace(
      spell, spell.create<spirv::SelectOp>(spell.operands[0], whenTrue,
                                           spell.cast(spell.operands[2], i64)));
}

static LogicalResult spellAlloca(Speller &spell, LLVM::AllocaOp op) {
  APInt count;
  if (!matchPattern(op.getArraySize(), m_ConstantInt(&count)))
    return emitError(op.getLoc(), "private memory must have a static size");
  uint64_t bytes = count.getZExtValue() *
                   DataLayout::closest(op).getTypeSize(op.getElemType());
  auto storage = spirv::StorageClass::Function;
  Type array = spirv::ArrayType::get(
      spell.getInt(64), std::max<uint64_t>(llvm::divideCeil(bytes, 8), 1));
  Value variable = spell.create<spirv::VariableOp>(
      spirv::PointerType::get(array, storage), storage, nullptr);
  return replace(
      spell, spell.castToStorage(
                 variable, getKernelStorage(*getDeclaredSpace(op.getType()))));
}

static LogicalResult spellAddressOf(Speller &spell, LLVM::AddressOfOp op) {
  auto variable = spell.getModule().lookupSymbol<spirv::GlobalVariableOp>(
      op.getGlobalName());
  if (!variable)
    return failure();
  return replace(spell, spell.create<spirv::AddressOfOp>(variable));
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
    return replace(
        spell, spell.create<spirv::LoadOp>(*pointer, accessAttr, alignment));
  Value value = spell.cast(spell.operands[0], pointerType.getPointeeType());
  spell.rewriter.replaceOpWithNewOp<spirv::StoreOp>(op, *pointer, value,
                                                    accessAttr, alignment);
  return success();
}

//===----------------------------------------------------------------------===//
// Threads and bits
//===----------------------------------------------------------------------===//

std::string gpuatomic::getBlockSizeName(unsigned dimension) {
  return "gpuatomic.block_size." + std::to_string(dimension);
}

static LogicalResult spellBlockSize(Speller &spell, gpu::BlockDimOp op) {
  if (!spell.isShader)
    return failure();
  auto name = FlatSymbolRefAttr::get(
      op.getContext(),
      getBlockSizeName(static_cast<unsigned>(op.getDimension())));
  return replace(spell,
                 spell.create<spirv::ReferenceOfOp>(spell.getInt(32), name));
}

/// Vulkan's own global id has 32 bits, and a grid may have more threads.
static LogicalResult spellGlobalId(Speller &spell, gpu::GlobalIdOp op) {
  if (!spell.isShader)
    return failure();
  Emitter emit(spell.rewriter, op.getLoc());
  Value block = emit.create<gpu::BlockIdOp>(op.getDimension());
  Value first =
      emit.mul(block, emit.create<gpu::BlockDimOp>(op.getDimension()));
  spell.rewriter.replaceOp(
      op, emit.add(first, emit.create<gpu::ThreadIdOp>(op.getDimension())));
  return success();
}

/// Upstream's barrier leaves global memory unordered.
static LogicalResult spellBarrier(Speller &spell, gpu::BarrierOp op) {
  spell.rewriter.replaceOpWithNewOp<spirv::ControlBarrierOp>(
      op, spirv::Scope::Workgroup, spirv::Scope::Workgroup,
      spell.getSemantics(Order::AcqRel));
  return success();
}

/// Counts by 32-bit words, which is all that Vulkan counts.
static LogicalResult spellBitCount(Speller &spell, Operation *op) {
  Value value = spell.operands[0];
  Type type = value.getType(), i32 = spell.getInt(32);
  if (!type.isInteger())
    return failure();
  Emitter emit(spell.rewriter, op->getLoc());
  unsigned bits = type.getIntOrFloatBitWidth();
  if (isa<math::CountLeadingZerosOp>(op)) {
    for (unsigned shift = 1; shift < bits; shift *= 2)
      value = emit.bitOr(value, emit.shr(value, shift));
    value = emit.bitNot(value);
  } else if (isa<math::CountTrailingZerosOp>(op)) {
    Value below = emit.sub(value, 1);
    value = emit.bitAnd(below, emit.bitNot(value));
  }
  Value count = emit.constant(i32, 0);
  for (unsigned low = 0; low < bits; low += 32)
    count = emit.add(count, spell.create<spirv::BitCountOp>(
                                emit.resize(emit.shr(value, low), i32)));
  return replace(spell, count);
}

static LogicalResult spellExp2(Speller &spell, math::Exp2Op op) {
  Type type = spell.operands[0].getType();
  Emitter emit(spell.rewriter, op.getLoc());
  Attribute two = FloatAttr::get(getElementTypeOrSelf(type), 2.0);
  if (auto vector = dyn_cast<VectorType>(type))
    two = SplatElementsAttr::get(vector, two);
  Value base = emit.constant(cast<TypedAttr>(two));
  if (spell.isShader)
    return replace(spell,
                   spell.create<spirv::GLPowOp>(base, spell.operands[0]));
  return replace(spell, spell.create<spirv::CLPowOp>(base, spell.operands[0]));
}

static LogicalResult spellTrunc(Speller &spell, math::TruncOp op) {
  Value magnitude =
      spell.create<math::FloorOp>(spell.create<math::AbsFOp>(op.getOperand()));
  spell.rewriter.replaceOpWithNewOp<math::CopySignOp>(op, magnitude,
                                                      op.getOperand());
  return success();
}

void gpuatomic::populateKernelPatterns(const SPIRVTypeConverter &converter,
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
        return replace(spell, spell.operands[0]);
      });
  addSpelling<LLVM::ZeroOp>(
      converter, patterns, [](Speller &spell, Operation *) {
        return replace(spell, spell.constant(spell.getInt(64), 0));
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

  addSpelling<math::Exp2Op>(converter, patterns, spellExp2);
  addSpelling<math::TruncOp>(converter, patterns, spellTrunc);
  // A last resort, for the flavour that has no instruction.
  populateMathPolynomialApproximationPatterns(
      patterns,
      [](StringRef name) {
        return llvm::is_contained({"math.atan2", "math.cbrt", "math.erf"},
                                  name);
      },
      /*benefit=*/0);

  addSpelling<gpu::BlockDimOp>(converter, patterns, spellBlockSize);
  addSpelling<gpu::GlobalIdOp>(converter, patterns, spellGlobalId);
  addSpelling<gpu::BarrierOp>(converter, patterns, spellBarrier);
  addSpelling<math::CtPopOp, math::CountLeadingZerosOp,
              math::CountTrailingZerosOp>(converter, patterns, spellBitCount);
}
