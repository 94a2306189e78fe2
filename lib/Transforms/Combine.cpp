//===- Combine.cpp - What each kind computes ------------------------------===//

#include "Transforms/Combine.h"

#include "Transforms/FloatFormat.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace gpuatomic;

/// Compares on the bits: a driver may assume that floats are never NaN or -0,
/// and may flush them.
static Value buildFloatMinMax(Emitter &emit, Kind kind, Value current,
                              Value value) {
  FloatFormat format(value.getType());
  Value a = emit.toBits(current), b = emit.toBits(value);
  // Flipping the magnitude of a negative float orders it as a signed integer.
  auto getRank = [&](Value bits) {
    return emit.select(emit.ltSigned(bits, 0),
                       emit.bitXor(bits, format.getMagnitudeMask()), bits);
  };
  Value rankA = getRank(a), rankB = getRank(b);
  bool isMax = kind == Kind::MaximumF || kind == Kind::MaxNumF;
  Value better =
      isMax ? emit.ltSigned(rankA, rankB) : emit.ltSigned(rankB, rankA);
  Value result = emit.select(better, b, a);

  Value isNaNA = format.isNaN(emit, a), isNaNB = format.isNaN(emit, b);
  if (kind == Kind::MaximumF || kind == Kind::MinimumF)
    result = emit.select(isNaNA, a, emit.select(isNaNB, b, result));
  else
    result = emit.select(isNaNB, a, emit.select(isNaNA, b, result));
  return emit.fromBits(result, value.getType());
}

static Value buildComplexCombine(Emitter &emit, Kind kind, Value current,
                                 Value value) {
  Value a = emit.fold<complex::ReOp>(current);
  Value b = emit.fold<complex::ImOp>(current);
  Value c = emit.fold<complex::ReOp>(value),
        d = emit.fold<complex::ImOp>(value);
  auto apply = [&](Kind op, Value x, Value y) {
    return buildCombine(emit, op, x, y);
  };
  Value real = apply(kind, a, c), imag = apply(kind, b, d);
  if (kind == Kind::MulF) {
    real = apply(Kind::SubF, real, imag);
    Value ad = apply(kind, a, d);
    imag = apply(Kind::AddF, ad, apply(kind, b, c));
  }
  return emit.create<complex::CreateOp>(value.getType(), real, imag);
}

Value gpuatomic::buildCombine(Emitter &emit, Kind kind, Value current,
                              Value value) {
  if (kind != Kind::Assign && isa<ComplexType>(value.getType()))
    return buildComplexCombine(emit, kind, current, value);
  switch (kind) {
  case Kind::AddI:
    return emit.add(current, value);
  case Kind::SubI:
    return emit.sub(current, value);
  case Kind::MulI:
    return emit.mul(current, value);
  case Kind::AndI:
    return emit.bitAnd(current, value);
  case Kind::OrI:
    return emit.bitOr(current, value);
  case Kind::XOrI:
    return emit.bitXor(current, value);
  case Kind::NandI:
    return emit.bitNot(emit.bitAnd(current, value));
  case Kind::MinS:
    return emit.fold<arith::MinSIOp>(current, value);
  case Kind::MinU:
    return emit.min(current, value);
  case Kind::MaxS:
    return emit.fold<arith::MaxSIOp>(current, value);
  case Kind::MaxU:
    return emit.max(current, value);
  case Kind::IncWrap: {
    Value next = emit.add(current, 1);
    return emit.select(emit.lt(current, value), next, 0);
  }
  case Kind::DecWrap: {
    // Zero wraps to the largest number, so one comparison covers both cases.
    return emit.min(emit.sub(current, 1), value);
  }
  case Kind::SubUCond: {
    Value difference = emit.sub(current, value);
    return emit.select(emit.lt(current, value), current, difference);
  }
  case Kind::SubUSat:
    return emit.sub(emit.max(current, value), value);
  case Kind::AddF:
    return emit.create<arith::AddFOp>(current, value);
  case Kind::SubF:
    return emit.create<arith::SubFOp>(current, value);
  case Kind::MulF:
    return emit.create<arith::MulFOp>(current, value);
  case Kind::MinimumF:
  case Kind::MaximumF:
  case Kind::MinNumF:
  case Kind::MaxNumF:
    return buildFloatMinMax(emit, kind, current, value);
  case Kind::Assign:
    return value;
  }
  llvm_unreachable("unknown kind");
}

Value gpuatomic::buildSubnormalSafeAdd(Emitter &emit, Value a, Value b) {
  Type type = a.getType();
  if (isa<ComplexType>(type)) {
    Value real = buildSubnormalSafeAdd(emit, emit.fold<complex::ReOp>(a),
                                       emit.fold<complex::ReOp>(b));
    Value imag = buildSubnormalSafeAdd(emit, emit.fold<complex::ImOp>(a),
                                       emit.fold<complex::ImOp>(b));
    return emit.create<complex::CreateOp>(type, real, imag);
  }

  // Two tiny operands are scaled up by 2^fractionBits, added and scaled back.
  // Beside a larger one a subnormal is under a quarter of a unit in the last
  // place, so flushing it changes nothing, and the sum is not subnormal.
  FloatFormat format(type);
  int64_t one = format.getImplicitBit(), scale = format.fractionBits * one;
  Value bitsA = emit.toBits(a), bitsB = emit.toBits(b);
  Type integer = bitsA.getType();
  auto withSignOf = [&](Value bits, Value magnitude) {
    return emit.bitOr(emit.bitAnd(bits, format.getSignBit()), magnitude);
  };
  auto scaleUp = [&](Value bits) {
    Value magnitude = format.getMagnitude(emit, bits);
    Value wide =
        emit.resize(magnitude, emit.getInt(std::max(format.bits, 32u)));
    Value top = emit.resize(emit.highestBit(emit.bitOr(wide, 1)), integer);
    Value shift =
        emit.sub(format.fractionBits, emit.min(top, format.fractionBits));
    Value exponent = emit.sub(scale, emit.mul(shift, one));
    Value scaled = emit.add(emit.shl(magnitude, shift), exponent);
    scaled = emit.select(emit.eq(magnitude, 0), magnitude, scaled);
    return emit.fromBits(withSignOf(bits, scaled), type);
  };
  auto scaleDown = [&](Value sum) {
    Value bits = emit.toBits(sum), magnitude = format.getMagnitude(emit, bits);
    Value exponent = emit.shr(magnitude, format.fractionBits);
    Value shift = emit.sub(format.fractionBits + 1,
                           emit.min(exponent, format.fractionBits + 1));
    Value significand =
        emit.bitOr(emit.bitAnd(magnitude, format.getFractionMask()), one);
    Value subnormal = emit.shr(significand, shift);
    Value normal = emit.sub(magnitude, scale);
    Value scaled = emit.select(emit.eq(shift, 0), normal, subnormal);
    return emit.fromBits(withSignOf(bits, scaled), type);
  };

  Value magnitudeA = format.getMagnitude(emit, bitsA);
  Value largest = emit.max(magnitudeA, format.getMagnitude(emit, bitsB));
  return emit.ifElse(
      emit.lt(largest, scale + 4 * one),
      [&]() -> Emitter::Values {
        Value scaledA = scaleUp(bitsA);
        return {scaleDown(emit.create<arith::AddFOp>(scaledA, scaleUp(bitsB)))};
      },
      [&]() -> Emitter::Values {
        return {emit.create<arith::AddFOp>(a, b)};
      })[0];
}

Value gpuatomic::multiplyAddToOdd(Emitter &emit, Value a, Value b, Value c) {
  auto minus = [&](Value x, Value y) -> Value {
    return emit.create<arith::SubFOp>(x, y);
  };
  Value sum = emit.create<math::FmaOp>(a, b, c);
  // Knuth's two-sum gives what the rounding lost, or NaN after an overflow.
  Value product = emit.create<arith::MulFOp>(a, b), part = minus(sum, product);
  Value lost = emit.create<arith::AddFOp>(minus(product, minus(sum, part)),
                                          minus(c, part));
  Type words = withElement(sum.getType(), emit.getInt(32));
  Value bits = emit.fold<arith::BitcastOp>(words, sum);
  Value lostBits = emit.fold<arith::BitcastOp>(words, lost);
  FloatFormat format(emit.builder.getF32Type());
  Value isInexact = emit.lt(emit.sub(format.getMagnitude(emit, lostBits), 1),
                            format.getInfinity() - 1);
  Value overshoots = emit.ltSigned(emit.bitXor(bits, lostBits), 0);
  Value odd = emit.bitOr(emit.select(overshoots, emit.sub(bits, 1), bits), 1);
  return emit.fold<arith::BitcastOp>(sum.getType(),
                                     emit.select(isInexact, odd, bits));
}

Value gpuatomic::buildIdentity(Emitter &emit, Kind kind, Type type) {
  if (auto floatType = dyn_cast<FloatType>(type)) {
    const llvm::fltSemantics &semantics = floatType.getFloatSemantics();
    APFloat identity = APFloat::getQNaN(semantics);
    if (kind == Kind::AddF)
      identity = APFloat::getZero(semantics, /*Negative=*/true);
    else if (kind == Kind::MulF)
      identity = APFloat::getOne(semantics);
    else if (kind == Kind::MinimumF || kind == Kind::MaximumF)
      identity = APFloat::getInf(semantics, kind == Kind::MaximumF);
    return emit.constant(FloatAttr::get(type, identity));
  }

  unsigned bits = getStorageBits(type);
  if (kind == Kind::MinS)
    return emit.constant(type, APInt::getSignedMaxValue(bits).getSExtValue());
  if (kind == Kind::MaxS)
    return emit.constant(type, APInt::getSignedMinValue(bits).getSExtValue());
  if (kind == Kind::AndI || kind == Kind::MinU)
    return emit.constant(type, -1);
  return emit.constant(type, kind == Kind::MulI ? 1 : 0);
}

Value gpuatomic::buildNegation(Emitter &emit, Value value) {
  Type type = value.getType();
  if (isa<ComplexType>(type)) {
    Value real = buildNegation(emit, emit.fold<complex::ReOp>(value));
    Value imag = buildNegation(emit, emit.fold<complex::ImOp>(value));
    return emit.create<complex::CreateOp>(type, real, imag);
  }
  if (getElementTypeOrSelf(type).isIntOrIndex())
    return emit.sub(int64_t(0), value);
  if (isa<VectorType>(type))
    return emit.fold<arith::NegFOp>(value);
  // On the bits, since a driver's negation may flush a subnormal.
  return emit.fromBits(
      emit.bitXor(emit.toBits(value), FloatFormat(type).getSignBit()), type);
}

ModifyOp gpuatomic::buildLike(Emitter &emit, ModifyOp model, Kind kind,
                              Value value, const Cell &cell) {
  auto op = emit.create<ModifyOp>(kind, value, cell);
  op.setFastmath(model.getFastmath());
  op.setSubnormals(model.getSubnormals());
  return op;
}

void gpuatomic::turnSubtractionIntoAdd(ModifyOp op) {
  if (op.getKind() != Kind::SubI && op.getKind() != Kind::SubF)
    return;
  OpBuilder builder(op);
  Emitter emit(builder, op.getLoc());
  op.getValueMutable().assign(buildNegation(emit, op.getValue()));
  op.setKind(op.getKind() == Kind::SubI ? Kind::AddI : Kind::AddF);
}
