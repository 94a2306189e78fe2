//===- Patterns.cpp - The ops on memrefs as ops on pointers ---------------===//

#include "Conversion/MemRefToPointers/Descriptor.h"

#include "gpuatomic/IR/Ops.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Ptr/IR/PtrOps.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace gpuatomic;

namespace {
/// The conversion of one op.
class Rewrite {
public:
  Rewrite(Operation *op, ArrayRef<ValueRange> operands,
          const TypeConverter &converter, ConversionPatternRewriter &rewriter)
      : op(op), operands(operands), converter(converter), rewriter(rewriter),
        emit(rewriter, op->getLoc()) {}

  LogicalResult run();

private:
  using Results = SmallVector<SmallVector<Value>>;

  Descriptor getDescriptor(unsigned operand) {
    auto type = cast<MemRefType>(op->getOperand(operand).getType());
    return Descriptor::unpack(emit, type, operands[operand]);
  }
  /// The location that starts at `operand` and takes the rest as its indices.
  Value getPointer(unsigned operand);
  Value get(unsigned operand) { return operands[operand].front(); }
  /// The converted form of one of the op's operands, or a constant.
  Value get(OpFoldResult number);
  Emitter::Values get(const SmallVectorImpl<OpFoldResult> &numbers) {
    return llvm::map_to_vector<4>(numbers,
                                  [&](OpFoldResult it) { return get(it); });
  }

  Value load(Value pointer, Type type, unsigned alignment = 0);
  void store(Value pointer, Value value, unsigned alignment = 0);

  std::optional<Results> convertView();
  std::optional<Results> convertAccess();
  Results convertAtomic(AccessOp access);
  Operation *cloneWith(ValueRange newOperands);
  static Results getResults(Operation *source);
  SmallVector<Value> getAll() {
    return llvm::map_to_vector<6>(
        operands, [](ValueRange values) { return values.front(); });
  }

  Operation *op;
  ArrayRef<ValueRange> operands;
  const TypeConverter &converter;
  ConversionPatternRewriter &rewriter;
  Emitter emit;
};
} // namespace

Value Rewrite::getPointer(unsigned operand) {
  if (!isa<MemRefType>(op->getOperand(operand).getType()))
    return get(operand);
  SmallVector<Value> indices;
  for (ValueRange index : operands.drop_front(operand + 1))
    indices.push_back(index.front());
  return getDescriptor(operand).getPointer(emit, indices);
}

Value Rewrite::get(OpFoldResult number) {
  if (auto value = dyn_cast<Value>(number))
    return get(llvm::find(op->getOperands(), value) - op->operand_begin());
  return emit.index(*getConstantIntValue(number));
}

/// An index is stored as an i64, and an i1 as a byte.
static Type getStoredType(Type type) {
  Type element = getElementTypeOrSelf(type);
  if (!element.isIndex() && !element.isInteger(1))
    return type;
  return withElement(
      type, IntegerType::get(type.getContext(), getStorageBits(element)));
}

static unsigned getElementBytes(Type type) {
  return llvm::bit_floor(getStorageBits(getElementTypeOrSelf(type)) / 8);
}

Value Rewrite::load(Value pointer, Type type, unsigned alignment) {
  if (auto complex = dyn_cast<ComplexType>(type)) {
    Type part = complex.getElementType();
    Value real = load(pointer, part);
    Value next = addBytes(emit, pointer, emit.index(getElementBytes(part)));
    return emit.create<complex::CreateOp>(type, real, load(next, part));
  }
  type = converter.convertType(type);
  Value stored = emit.create<LLVM::LoadOp>(
      getStoredType(type), pointer, std::max(alignment, getElementBytes(type)));
  return emit.resize(stored, type);
}

void Rewrite::store(Value pointer, Value value, unsigned alignment) {
  Type type = value.getType();
  if (auto complex = dyn_cast<ComplexType>(type)) {
    unsigned bytes = getElementBytes(complex.getElementType());
    store(pointer, emit.create<complex::ReOp>(value));
    Value next = addBytes(emit, pointer, emit.index(bytes));
    return store(next, emit.create<complex::ImOp>(value));
  }
  emit.create<LLVM::StoreOp>(emit.resize(value, getStoredType(type)), pointer,
                             std::max(alignment, getElementBytes(type)));
}

std::optional<Rewrite::Results> Rewrite::convertView() {
  using Result = std::optional<Results>;
  return TypeSwitch<Operation *, Result>(op)
      .Case([&](UnrealizedConversionCastOp) { return Results{getAll()}; })
      .Case<memref::CastOp, memref::AssumeAlignmentOp,
            memref::MemorySpaceCastOp>([&](Operation *) {
        Descriptor view = getDescriptor(0);
        view.base = castPointer(emit, view.base,
                                getPointerType(op->getResult(0).getType()));
        return Results{view.pack()};
      })
      .Case([&](memref::ReinterpretCastOp cast) {
        Descriptor view = getDescriptor(0);
        view.offset = get(cast.getMixedOffsets().front());
        view.sizes = get(cast.getMixedSizes());
        view.strides = get(cast.getMixedStrides());
        return Results{view.pack()};
      })
      .Case([&](memref::SubViewOp view) {
        return Results{getDescriptor(0)
                           .slice(emit, get(view.getMixedOffsets()),
                                  get(view.getMixedSizes()),
                                  get(view.getMixedStrides()),
                                  view.getDroppedDims())
                           .pack()};
      })
      .Case([&](memref::CollapseShapeOp view) {
        return Results{getDescriptor(0)
                           .collapse(emit, view.getReassociationIndices())
                           .pack()};
      })
      .Case([&](memref::ExpandShapeOp view) {
        return Results{getDescriptor(0)
                           .expand(emit, view.getReassociationIndices(),
                                   get(view.getMixedOutputShape()))
                           .pack()};
      })
      .Case([&](memref::DistinctObjectsOp) {
        return llvm::to_vector_of<SmallVector<Value>>(operands);
      })
      .Case([&](memref::ViewOp view) {
        Descriptor bytes = getDescriptor(0);
        SmallVector<Value> sizes = llvm::map_to_vector<6>(
            view.getSizes(), [&](Value size) { return get(size); });
        Value first = bytes.getPointer(emit, get(1));
        return Results{
            Descriptor::at(emit, view.getType(), first, sizes).pack()};
      })
      .Case([&](memref::TransposeOp transpose) {
        Descriptor source = getDescriptor(0), view = source;
        for (unsigned i = 0; i < view.sizes.size(); ++i) {
          unsigned from = transpose.getPermutation().getDimPosition(i);
          view.sizes[i] = source.sizes[from];
          view.strides[i] = source.strides[from];
        }
        return Results{view.pack()};
      })
      .Case([&](memref::ExtractStridedMetadataOp) {
        Descriptor source = getDescriptor(0);
        Results results = {{source.base, emit.index(0)}};
        SmallVector<Value> parts = source.pack();
        for (Value number : llvm::drop_begin(parts))
          results.push_back({number});
        return results;
      })
      .Case([&](memref::DimOp) {
        Descriptor source = getDescriptor(0);
        Value size = emit.index(0);
        for (auto [i, candidate] : llvm::enumerate(source.sizes))
          size = emit.select(emit.eq(get(1), i), candidate, size);
        return Results{{size}};
      })
      .Case([&](memref::ExtractAlignedPointerAsIndexOp) {
        Value address = emit.create<LLVM::PtrToIntOp>(emit.getInt(64), get(0u));
        return Results{{emit.resize(address, emit.getIndex())}};
      })
      .Case([&](ub::PoisonOp poison) {
        // Lifting control flow leaves these, on paths that never use them.
        Results results(1);
        SmallVector<Type> types;
        (void)converter.convertType(poison.getType(), types);
        for (Type type : types)
          results[0].push_back(emit.create<ub::PoisonOp>(type));
        return results;
      })
      .Case([&](ptr::ToPtrOp) { return Results{{get(0u)}}; })
      .Case([&](ptr::FromPtrOp from) -> Result {
        auto type = dyn_cast<MemRefType>(from.getType());
        if (!type || !type.hasStaticShape() || !type.getLayout().isIdentity())
          return std::nullopt;
        return Results{Descriptor::at(emit, type, get(0u)).pack()};
      })
      .Case([&](ptr::PtrAddOp) {
        return Results{{addBytes(emit, get(0u), get(1))}};
      })
      .Case([&](ptr::TypeOffsetOp offset) {
        int64_t bytes = getStorageBits(offset.getElementType()) / 8;
        return Results{{emit.constant(offset.getType(), bytes)}};
      })
      .Case([&](arith::SelectOp) {
        Results results(1);
        for (auto [a, b] : llvm::zip(operands[1], operands[2]))
          results[0].push_back(emit.select(get(0u), a, b));
        return results;
      })
      .Default(std::nullopt);
}

std::optional<Rewrite::Results> Rewrite::convertAccess() {
  using Result = std::optional<Results>;
  auto getAlignment = [&] {
    auto alignment = op->getAttrOfType<IntegerAttr>("alignment");
    return alignment ? unsigned(alignment.getInt()) : 0u;
  };
  return TypeSwitch<Operation *, Result>(op)
      .Case<memref::LoadOp, vector::LoadOp, ptr::LoadOp>([&](Operation *) {
        return Results{
            {load(getPointer(0), op->getResult(0).getType(), getAlignment())}};
      })
      .Case<memref::StoreOp, vector::StoreOp, ptr::StoreOp>([&](Operation *) {
        store(getPointer(1), get(0u), getAlignment());
        return Results();
      })
      .Case<memref::DeallocOp, memref::PrefetchOp>(
          [](Operation *) { return Results(); })
      .Case([&](AddressOp) {
        return Results{{emit.create<AddressOp>(getPointer(0), ValueRange())}};
      })
      .Case([&](InSpaceOp test) {
        return Results{{emit.create<InSpaceOp>(test.getSpace(), get(0u))}};
      })
      .Case([&](AccessOp access) { return convertAtomic(access); })
      .Default(std::nullopt);
}

Rewrite::Results Rewrite::convertAtomic(AccessOp access) {
  unsigned base = access.getBaseMutable().getOperandNumber();
  SmallVector<Value> newOperands;
  for (unsigned i = 0; i < base; ++i)
    newOperands.push_back(get(i));
  Value pointer = getPointer(base);
  if (access.getView() == View::Imag)
    pointer = addBytes(emit, pointer, emit.index(8));
  newOperands.push_back(pointer);

  Operation *copy = cloneWith(newOperands);
  if (access.getView() != View::Word)
    cast<AccessOp>(copy).setView(View::Element);
  return getResults(copy);
}

Operation *Rewrite::cloneWith(ValueRange newOperands) {
  Operation *copy = op->clone();
  copy->setOperands(newOperands);
  for (Value result : copy->getResults())
    result.setType(converter.convertType(result.getType()));
  return rewriter.insert(copy);
}

Rewrite::Results Rewrite::getResults(Operation *source) {
  return llvm::map_to_vector(source->getResults(), [](Value result) {
    return SmallVector<Value>{result};
  });
}

/// Tells whether a plain access is one that `load` and `store` can spell.
static bool isSimpleAccess(Operation *op) {
  auto isSimple = [](auto access) {
    return access.getOrdering() == ptr::AtomicOrdering::not_atomic &&
           !access.getVolatile_();
  };
  auto isFlat = [](auto access) {
    return access.getVectorType().getRank() == 1;
  };
  return TypeSwitch<Operation *, bool>(op)
      .Case<ptr::LoadOp, ptr::StoreOp>(isSimple)
      .Case<vector::LoadOp, vector::StoreOp>(isFlat)
      .Default(true);
}

LogicalResult Rewrite::run() {
  auto isConvertible = [&](Type type) {
    SmallVector<Type> converted;
    return succeeded(converter.convertType(type, converted));
  };
  if (!llvm::all_of(op->getResultTypes(), isConvertible))
    return rewriter.notifyMatchFailure(
        op, "has a result that no pointer can stand for");
  if (!isSimpleAccess(op))
    return rewriter.notifyMatchFailure(op, "must be expanded first");
  std::optional<Results> results = convertView();
  if (!results)
    results = convertAccess();
  // The llvm dialect's pointers only change their address space's number.
  if (!results &&
      llvm::is_contained({"llvm", "nvvm"}, op->getName().getDialectNamespace()))
    results = getResults(cloneWith(getAll()));
  if (!results)
    return rewriter.notifyMatchFailure(op, "is neither a view nor an access");
  rewriter.replaceOpWithMultiple(op, std::move(*results));
  return success();
}

namespace {
struct ConvertToPointers : ConversionPattern {
  ConvertToPointers(const TypeConverter &converter, MLIRContext *context)
      : ConversionPattern(converter, MatchAnyOpTypeTag(), /*benefit=*/1,
                          context) {}

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<ValueRange> operands,
                  ConversionPatternRewriter &rewriter) const override {
    return Rewrite(op, operands, *getTypeConverter(), rewriter).run();
  }
};
} // namespace

void gpuatomic::populateMemRefToPointerPatterns(const TypeConverter &converter,
                                                RewritePatternSet &patterns) {
  patterns.add<ConvertToPointers>(converter, patterns.getContext());
}
