//===- VectorReductions.cpp - Vector ops that combine elements ------------===//

#include "Transforms/Ordinary/Elements.h"

#include "Transforms/Collectives/Collectives.h"
#include "Transforms/Combine.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace gpuatomic;

using Values = Emitter::Values;
using vector::CombiningKind;

static Kind getKind(CombiningKind kind, Type type) {
  // The two enums have the same names for their cases.
  return getKind(*gpu::symbolizeAllReduceOperation(stringifyEnum(kind)), type);
}

namespace {
/// Accumulates terms in the order of their positions, and skips those that a
/// mask leaves out.
class Reducer {
public:
  Reducer(Emitter &emit, CombiningKind kind, Type type, Value maskValue)
      : emit(emit), type(type), element(getElementTypeOrSelf(type)),
        kind(getKind(kind, element)) {
    if (maskValue)
      mask.emplace(emit, maskValue);
  }

  Values build(vector::ReductionOp op);
  Values build(vector::MultiDimReductionOp op);
  Values build(vector::ContractionOp op);
  Values build(vector::OuterProductOp op);
  Values build(vector::ScanOp op);

private:
  Value keepIfMasked(const Position &at, Value changed, Value kept) {
    return mask ? emit.select((*mask)[at], changed, kept) : changed;
  }
  void accumulate(Value &total, Value term, const Position &at) {
    total = keepIfMasked(at, buildCombine(emit, kind, total, term), total);
  }
  void accumulateProduct(Value &total, Value a, Value b, const Position &at);
  Value multiply(Value a, Value b) {
    return buildCombine(emit, getKind(CombiningKind::MUL, element), a, b);
  }
  Value promote(Value value);

  Emitter &emit;
  Type type, element;
  Kind kind;
  std::optional<Elements> mask;
};
} // namespace

/// Upstream's lowering fuses a float product with its sum.
void Reducer::accumulateProduct(Value &total, Value a, Value b,
                                const Position &at) {
  if (kind == Kind::AddF)
    total = keepIfMasked(at, emit.create<math::FmaOp>(a, b, total), total);
  else
    accumulate(total, multiply(a, b), at);
}

Value Reducer::promote(Value value) {
  if (value.getType() == element || !isa<FloatType>(element))
    return emit.resize(value, element, /*isSigned=*/true);
  return emit.create<arith::ExtFOp>(element, value);
}

Values Reducer::build(vector::ReductionOp op) {
  Elements source(emit, op.getVector());
  Value total = op.getAcc();
  if (!total && mask)
    total = buildIdentity(emit, kind, element);
  for (const Position &at : getPositions(source.shape))
    if (total)
      accumulate(total, source[at], at);
    else
      total = source[at];
  return {total};
}

Values Reducer::build(vector::MultiDimReductionOp op) {
  Elements source(emit, op.getSource()), totals(emit, op.getAcc());
  for (const Position &at : getPositions(source.shape)) {
    Position kept;
    for (auto [dimension, index] : llvm::enumerate(at))
      if (!op.isReducedDim(dimension))
        kept.push_back(index);
    accumulate(totals[kept], source[at], at);
  }
  return {pack(emit, type, totals.values)};
}

Values Reducer::build(vector::ContractionOp op) {
  Elements left(emit, op.getLhs()), right(emit, op.getRhs());
  Elements totals(emit, op.getAcc());
  SmallVector<AffineMap, 4> maps = op.getIndexingMapsArray();
  Position bounds;
  op.getIterationBounds(bounds);
  for (const Position &at : getPositions(bounds)) {
    auto project = [&](unsigned operand) {
      return applyPermutationMap<int64_t>(maps[operand], at);
    };
    Value first = promote(left[project(0)]);
    accumulateProduct(totals[project(2)], first, promote(right[project(1)]),
                      at);
  }
  return {pack(emit, type, totals.values)};
}

Values Reducer::build(vector::OuterProductOp op) {
  Elements left(emit, op.getLhs()), right(emit, op.getRhs());
  std::optional<Elements> totals;
  if (op.getAcc())
    totals.emplace(emit, op.getAcc());
  return {generate(emit, type, [&](const Position &at) {
    Value a = left[at.front()], b = right[ArrayRef(at).drop_front()];
    if (!totals)
      return multiply(a, b);
    accumulateProduct((*totals)[at], a, b, at);
    return (*totals)[at];
  })};
}

/// As upstream's lowering has it, an inclusive scan ignores the initial value,
/// and the second result is the last slice of the first.
Values Reducer::build(vector::ScanOp op) {
  Elements source(emit, op.getSource()), last(emit, op.getInitialValue());
  size_t dimension = op.getReductionDim();
  Value scanned = generate(emit, type, [&](Position at) {
    Position line = at;
    line.erase(line.begin() + dimension);
    Value &total = last[line];
    if (at[dimension] == 0)
      return op.getInclusive() ? total = source[at] : total;
    at[dimension] -= op.getInclusive() ? 0 : 1;
    return total = buildCombine(emit, kind, total, source[at]);
  });
  return {scanned, pack(emit, op.getInitialValueType(), last.values)};
}

Replacement gpuatomic::scalarizeReduction(Emitter &emit, Operation *op,
                                          Value mask) {
  return TypeSwitch<Operation *, Replacement>(op)
      .Case<vector::ReductionOp, vector::MultiDimReductionOp,
            vector::ContractionOp, vector::OuterProductOp, vector::ScanOp>(
          [&](auto typed) {
            return Reducer(emit, typed.getKind(), op->getResult(0).getType(),
                           mask)
                .build(typed);
          })
      .Default(std::nullopt);
}
