//===- ScalarOps.cpp - Scalar ops in terms of others ----------------------===//

#include "Transforms/Ordinary/Ordinary.h"

#include "IR/Collect.h"
#include "Target/Backend.h"
#include "Transforms/Combine.h"
#include "Transforms/FloatFormat.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace gpuatomic;

using Values = Emitter::Values;

/// By squaring. `exponent` is unsigned.
static Value buildPower(Emitter &emit, Kind product, Value base,
                        Value exponent) {
  Value one = buildIdentity(emit, product, base.getType());
  return emit.whileDo(
      {one, base, exponent},
      [&](ValueRange state) { return emit.ne(state[2], 0); },
      [&](Values &state) {
        Value isOdd = emit.ne(emit.bitAnd(state[2], 1), 0);
        state = {buildCombine(emit, product, state[0],
                              emit.select(isOdd, state[1], one)),
                 buildCombine(emit, product, state[1], state[1]),
                 emit.shr(state[2], 1)};
      })[0];
}

/// A negative power is 0, unless it is one of 1 or -1.
static Value expand(Emitter &emit, math::IPowIOp op) {
  Value base = op.getLhs(), exponent = op.getRhs();
  Value power = buildPower(emit, Kind::MulI, base, exponent);
  Value isLarge = emit.lt(2, emit.add(base, 1));
  Value vanishes = emit.bitAnd(emit.ltSigned(exponent, 0), isLarge);
  return emit.select(vanishes, int64_t(0), power);
}

static Value expand(Emitter &emit, math::FPowIOp op) {
  Value base = op.getLhs(), exponent = op.getRhs();
  bool isNarrow = op.getType().getIntOrFloatBitWidth() < 32;
  if (isNarrow)
    base = emit.create<arith::ExtFOp>(emit.builder.getF32Type(), base);
  Value isNegative = emit.ltSigned(exponent, 0);
  Value power = buildPower(
      emit, Kind::MulF, base,
      emit.select(isNegative, emit.sub(int64_t(0), exponent), exponent));
  Value inverse = emit.create<arith::DivFOp>(
      buildIdentity(emit, Kind::MulF, base.getType()), power);
  power = emit.select(isNegative, inverse, power);
  return isNarrow ? emit.create<arith::TruncFOp>(op.getType(), power) : power;
}

/// Upstream's expansion has the two bounds the wrong way round.
static Value expand(Emitter &emit, math::ClampFOp op) {
  Value low = buildCombine(emit, Kind::MaximumF, op.getValue(), op.getMin());
  return buildCombine(emit, Kind::MinimumF, low, op.getMax());
}

static Value expand(Emitter &emit, math::IsNormalOp op) {
  FloatFormat format(op.getOperand().getType());
  Value magnitude = format.getMagnitude(emit, emit.toBits(op.getOperand()));
  return emit.lt(emit.sub(magnitude, format.getImplicitBit()),
                 format.getInfinity() - format.getImplicitBit());
}

/// Upstream's expansion adds 2^64 - 1 in place of -1 to a wider integer.
static Value expand(Emitter &emit, arith::FloorDivSIOp op) {
  if (!op.getType().isInteger(128))
    return nullptr;
  Value a = op.getLhs(), b = op.getRhs();
  Value quotient = emit.create<arith::DivSIOp>(a, b);
  Value isTooLarge = emit.bitAnd(emit.ne(emit.mul(quotient, b), a),
                                 emit.ltSigned(emit.bitXor(a, b), 0));
  return emit.select(isTooLarge, emit.sub(quotient, 1), quotient);
}

static Value expand(Emitter &emit, complex::BitcastOp op) {
  return emit.fromBits(emit.toBits(op.getOperand()), op.getType());
}

/// Rounds to nearest even, which every target does, and then takes a step.
static Value expand(Emitter &emit, arith::TruncFOp op) {
  using Mode = arith::RoundingMode;
  std::optional<Mode> mode = op.getRoundingmode();
  if (!mode)
    return nullptr;
  Type from = op.getIn().getType(), to = op.getType();
  Value nearest = emit.create<arith::TruncFOp>(to, op.getIn());
  if (mode == Mode::to_nearest_even)
    return nearest;

  FloatFormat format(from);
  auto widen = [&](Value bits) -> Value {
    return emit.create<arith::ExtFOp>(from, emit.fromBits(bits, to));
  };
  auto getMagnitude = [&](Value wide) {
    return format.getMagnitude(emit, emit.toBits(wide));
  };
  Value bits = emit.toBits(nearest), exact = getMagnitude(op.getIn());
  Value rounded = getMagnitude(widen(bits));
  // The neighbours nearer to zero and further from it. One if it is exact.
  Value inner = emit.select(emit.lt(exact, rounded), emit.sub(bits, 1), bits);
  Value outer = emit.select(emit.lt(rounded, exact), emit.add(bits, 1), bits);
  Value isNegative = emit.ltSigned(emit.toBits(op.getIn()), 0), result = inner;
  if (mode == Mode::upward) {
    result = emit.select(isNegative, inner, outer);
  } else if (mode == Mode::downward) {
    result = emit.select(isNegative, outer, inner);
  } else if (mode == Mode::to_nearest_away) {
    // The gap between two bf16 may be a subnormal f32, which a device may
    // flush. But there the bits are as evenly spaced as the values.
    auto getGap = [&](Value far, Value near) -> Value {
      if (from.isF32() && to.isBF16())
        return emit.sub(emit.toBits(far), emit.toBits(near));
      return emit.toBits(emit.create<arith::SubFOp>(far, near));
    };
    Value below = getGap(op.getIn(), widen(inner));
    Value above = getGap(widen(outer), op.getIn());
    result = emit.select(emit.eq(below, above), outer, bits);
  }
  return emit.fromBits(emit.select(format.isNaN(emit, exact), bits, result),
                       to);
}

/// Upstream computes it in f32 for NVVM, and so rounds twice.
static Value expand(Emitter &emit, math::FmaOp op, const Target &target) {
  Type type = op.getType(), element = getElementTypeOrSelf(type);
  if (!getBackend(target).hasPairedArithmetic ||
      element.getIntOrFloatBitWidth() != 16)
    return nullptr;
  if (element.isF16() || target.version >= 80)
    return emit.create<LLVM::FMAOp>(op.getA(), op.getB(), op.getC());
  auto wide = llvm::map_to_vector(op->getOperands(), [&](Value value) -> Value {
    return emit.create<arith::ExtFOp>(
        withElement(type, emit.builder.getF32Type()), value);
  });
  return emit.create<arith::TruncFOp>(
      type, multiplyAddToOdd(emit, wide[0], wide[1], wide[2]));
}

static Values expandOp(Emitter &emit, Operation *op, const Target &target) {
  auto wrap = [](Value value) { return value ? Values{value} : Values(); };
  return TypeSwitch<Operation *, Values>(op)
      .Case<math::IPowIOp, math::FPowIOp, math::ClampFOp, math::IsNormalOp,
            complex::BitcastOp, arith::TruncFOp, arith::FloorDivSIOp>(
          [&](auto typed) { return wrap(expand(emit, typed)); })
      .Case([&](math::FmaOp fma) { return wrap(expand(emit, fma, target)); })
      // Upstream cannot lower it on an index, and PoCL lacks the instruction.
      .Case([&](arith::AddUIExtendedOp add) -> Values {
        Value sum = emit.add(add.getLhs(), add.getRhs());
        return {sum, emit.lt(sum, add.getLhs())};
      })
      .Case([&](arith::CmpFOp compare) -> Values {
        bool isTrue =
            compare.getPredicate() == arith::CmpFPredicate::AlwaysTrue;
        if (isTrue ||
            compare.getPredicate() == arith::CmpFPredicate::AlwaysFalse)
          return {emit.boolean(isTrue)};
        return {};
      })
      .Case([&](LLVM::SelectOp select) -> Values {
        if (!select.getType().isIntOrFloat())
          return {};
        return {emit.select(select.getCondition(), select.getTrueValue(),
                            select.getFalseValue())};
      })
      .Default(Values());
}

void gpuatomic::expandScalarOps(Operation *root, const Target &target) {
  IRRewriter rewriter(root->getContext());
  for (Operation *op : collect<Operation *>(root)) {
    rewriter.setInsertionPoint(op);
    Emitter emit(rewriter, op->getLoc());
    if (Values results = expandOp(emit, op, target); !results.empty())
      rewriter.replaceOp(op, results);
  }
}
