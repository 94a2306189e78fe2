//===- VectorMoves.cpp - Vector ops that only place elements --------------===//

#include "Transforms/Ordinary/Elements.h"

#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace gpuatomic;

using Values = Emitter::Values;

namespace {
/// Each `build` gives the first result of its op.
class Mover {
public:
  Mover(Emitter &emit, Type type) : emit(emit), type(type) {}

  Value build(arith::ConstantOp op);
  Value build(ub::PoisonOp) {
    return fill([&](auto) { return getPoison(); });
  }
  Value build(vector::StepOp) {
    return fill([&](const Position &at) { return emit.index(at[0]); });
  }
  Value build(vector::ShapeCastOp op) {
    return pack(emit, type, Elements(emit, op.getSource()).values);
  }
  Value build(vector::CreateMaskOp op) { return buildMask(op.getOperands()); }
  Value build(vector::ConstantMaskOp op);
  Value build(vector::BroadcastOp op);
  Value build(vector::TransposeOp op);
  Value build(vector::ShuffleOp op);
  Value build(vector::InterleaveOp op);
  Value build(vector::ExtractOp op);
  Value build(vector::InsertOp op);
  Value build(vector::ExtractStridedSliceOp op);
  Value build(vector::InsertStridedSliceOp op);
  Value build(vector::BitCastOp op);

private:
  Value fill(function_ref<Value(Position)> get) {
    return generate(emit, type, get);
  }
  Value getPoison() {
    return emit.create<ub::PoisonOp>(getElementTypeOrSelf(type));
  }
  Value buildMask(ValueRange bounds);
  void forEachPart(ArrayRef<OpFoldResult> position, const Elements &whole,
                   function_ref<void(Value, size_t)> visit);

  Emitter &emit;
  Type type;
};
} // namespace

Value Mover::build(arith::ConstantOp op) {
  auto dense = dyn_cast<DenseElementsAttr>(op.getValue());
  if (!dense)
    return nullptr;
  Values elements;
  for (Attribute value : dense.getValues<Attribute>())
    elements.push_back(emit.constant(cast<TypedAttr>(value)));
  return pack(emit, type, elements);
}

Value Mover::buildMask(ValueRange bounds) {
  return fill([&](Position at) {
    // A mask of rank 0 has one bound.
    at.resize(bounds.size());
    Value isSet = emit.boolean(true);
    for (auto [index, bound] : llvm::zip(at, bounds))
      isSet = emit.bitAnd(isSet, emit.ltSigned(index, bound));
    return isSet;
  });
}

Value Mover::build(vector::ConstantMaskOp op) {
  return buildMask(llvm::map_to_vector(
      op.getMaskDimSizes(), [&](int64_t size) { return emit.index(size); }));
}

Value Mover::build(vector::BroadcastOp op) {
  Elements source(emit, op.getSource());
  return fill([&](const Position &at) {
    Position from(ArrayRef(at).take_back(source.shape.size()));
    for (auto [index, size] : llvm::zip(from, source.shape))
      index %= size;
    return source[from];
  });
}

Value Mover::build(vector::TransposeOp op) {
  Elements source(emit, op.getVector());
  Position inverse = invertPermutationVector(op.getPermutation());
  return fill([&](const Position &at) {
    return source[applyPermutation(at, inverse)];
  });
}

Value Mover::build(vector::ShuffleOp op) {
  Values both = Elements(emit, op.getV1()).values, elements;
  llvm::append_range(both, Elements(emit, op.getV2()).values);
  int64_t rowLength = llvm::product_of(getShape(type).drop_front());
  for (int64_t row : op.getMask())
    for (int64_t i = 0; i < rowLength; ++i)
      elements.push_back(row < 0 ? getPoison() : both[row * rowLength + i]);
  return pack(emit, type, elements);
}

Value Mover::build(vector::InterleaveOp op) {
  Elements even(emit, op.getLhs()), odd(emit, op.getRhs());
  Values elements;
  for (auto [first, second] : llvm::zip(even.values, odd.values))
    elements.append({first, second});
  return pack(emit, type, elements);
}

/// Visits each part of `whole` that `position` may name, with the condition
/// that it does and the index of the part's first element.
void Mover::forEachPart(ArrayRef<OpFoldResult> position, const Elements &whole,
                        function_ref<void(Value, size_t)> visit) {
  Position choices(whole.shape.take_front(position.size()));
  for (auto [index, count] : llvm::zip(position, choices))
    if (std::optional<int64_t> known = getConstantIntValue(index)) {
      // Outside the vector, the result is poison.
      if (*known < 0 || *known >= count)
        return;
      count = 1;
    }
  for (Position &at : getPositions(choices)) {
    Value isNamed = emit.boolean(true);
    for (auto [index, own] : llvm::zip(position, at)) {
      if (std::optional<int64_t> known = getConstantIntValue(index))
        own = *known;
      else
        isNamed = emit.bitAnd(isNamed, emit.eq(cast<Value>(index), own));
    }
    at.resize(whole.shape.size());
    visit(isNamed, whole.getIndex(at));
  }
}

Value Mover::build(vector::ExtractOp op) {
  Elements source(emit, op.getSource());
  Values part(llvm::product_of(getShape(type)));
  forEachPart(op.getMixedPosition(), source, [&](Value isNamed, size_t first) {
    for (auto [i, element] : llvm::enumerate(part)) {
      Value own = source.values[first + i];
      element = element ? emit.select(isNamed, own, element) : own;
    }
  });
  return part.front() ? pack(emit, type, part) : build(ub::PoisonOp());
}

Value Mover::build(vector::InsertOp op) {
  Elements part(emit, op.getValueToStore()), whole(emit, op.getDest());
  forEachPart(op.getMixedPosition(), whole, [&](Value isNamed, size_t first) {
    for (auto [i, element] : llvm::enumerate(part.values))
      whole.values[first + i] =
          emit.select(isNamed, element, whole.values[first + i]);
  });
  return pack(emit, type, whole.values);
}

// Upstream's verifier allows only strides of 1.

Value Mover::build(vector::ExtractStridedSliceOp op) {
  Elements source(emit, op.getSource());
  Position offsets = getI64SubArray(op.getOffsets());
  return fill([&](Position at) {
    for (auto [index, offset] : llvm::zip(at, offsets))
      index += offset;
    return source[at];
  });
}

Value Mover::build(vector::InsertStridedSliceOp op) {
  Elements part(emit, op.getValueToStore()), whole(emit, op.getDest());
  for (const Position &from : getPositions(part.shape)) {
    Position to = getI64SubArray(op.getOffsets());
    for (auto [index, own] : llvm::zip(llvm::reverse(to), llvm::reverse(from)))
      index += own;
    whole[to] = part[from];
  }
  return pack(emit, type, whole.values);
}

/// The first element is in the lowest bits.
Value Mover::build(vector::BitCastOp op) {
  auto getBits = [](Type it) -> int64_t {
    it = getElementTypeOrSelf(it);
    return it.isIndex() ? 64 : it.getIntOrFloatBitWidth();
  };
  Elements source(emit, op.getSource());
  int64_t from = getBits(op.getSourceVectorType()), to = getBits(type);
  Type wide = emit.getInt(std::max(from, to) > 32 ? 64 : 32);
  Values elements;
  for (int64_t low = 0; low < from * int64_t(source.values.size()); low += to) {
    Value all = emit.constant(wide, 0);
    for (int64_t i = low / from; i * from < low + to; ++i) {
      Value bits = emit.resize(emit.toBits(source.values[i]), wide);
      int64_t shift = i * from - low;
      all = emit.bitOr(all, shift < 0 ? emit.shr(bits, -shift)
                                      : emit.shl(bits, shift));
    }
    elements.push_back(emit.fromBits(emit.resize(all, emit.getInt(to)),
                                     getElementTypeOrSelf(type)));
  }
  return pack(emit, type, elements);
}

static Values deinterleave(Emitter &emit, vector::DeinterleaveOp op) {
  Values halves[2];
  Elements source(emit, op.getSource());
  for (auto [i, element] : llvm::enumerate(source.values))
    halves[i % 2].push_back(element);
  Type type = op.getResultVectorType();
  return {pack(emit, type, halves[0]), pack(emit, type, halves[1])};
}

Replacement gpuatomic::scalarizeMove(Emitter &emit, Operation *op) {
  return TypeSwitch<Operation *, Replacement>(op)
      .Case<arith::ConstantOp, ub::PoisonOp, vector::StepOp,
            vector::ShapeCastOp, vector::CreateMaskOp, vector::ConstantMaskOp,
            vector::BroadcastOp, vector::TransposeOp, vector::ShuffleOp,
            vector::InterleaveOp, vector::ExtractOp, vector::InsertOp,
            vector::ExtractStridedSliceOp, vector::InsertStridedSliceOp,
            vector::BitCastOp>([&](auto typed) -> Replacement {
        if (Value result = Mover(emit, op->getResult(0).getType()).build(typed))
          return Values{result};
        return std::nullopt;
      })
      .Case([&](vector::ToElementsOp typed) {
        return Elements(emit, typed.getSource()).values;
      })
      .Case([&](vector::DeinterleaveOp it) { return deinterleave(emit, it); })
      .Default(std::nullopt);
}
