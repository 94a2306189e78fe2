//===- Limbs.cpp - Floats as digits of one long integer -------------------===//

#include "Transforms/ExactSum/Limbs.h"

#include "Bundle/Shorthand.h"

using namespace mlir;
using namespace gpuatomic;

using Values = Emitter::Values;

/// The widest that leaves an f32 in ten limbs with room for 2^35 addends.
constexpr int64_t digitBits = 28;
constexpr int64_t digitMask = (int64_t(1) << digitBits) - 1;

Limbs::Limbs(Type floatType) : format(floatType) {
  unsigned precision = format.fractionBits + 1;
  count =
      llvm::divideCeil(format.getMaxExponentField() - 2 + precision, digitBits);
  digitsPerAddend = llvm::divideCeil(precision + digitBits - 1, digitBits);
}

Limbs::Digits Limbs::split(Emitter &emit, Value bits) const {
  Type i32 = emit.getInt(32), i64 = emit.getInt(64);
  Type wide = format.bits > 32 ? i64 : i32;
  Value magnitude = emit.resize(format.getMagnitude(emit, bits), wide);
  Value position =
      emit.sub(emit.max(emit.shr(magnitude, format.fractionBits), 1), 1);
  Value significand =
      emit.sub(magnitude, emit.shl(position, format.fractionBits));
  Value negated = emit.sub(int64_t(0), significand);
  significand = emit.select(emit.ltSigned(bits, 0), negated, significand);

  // A multiply in place of a division. Its slope is a little low, so a float
  // may start up to 29 bits above its limb: the largest then need no limb more.
  constexpr unsigned scaleBits = 20;
  uint64_t last = count - digitsPerAddend;
  int64_t slope = llvm::divideCeil(last << scaleBits, last * digitBits + 2);
  position = emit.resize(position, i32);
  Value limb = emit.shr(emit.mul(position, slope), scaleBits);
  Value shift =
      emit.resize(emit.sub(position, emit.mul(limb, digitBits)), wide);

  // With t = significand * 2^shift - 1, the digits are those of t, and 1 goes
  // back on the first.
  Value low = emit.bitAnd(emit.sub(emit.shl(significand, shift), 1), digitMask);
  Digits digits = {limb, {emit.resize(emit.add(low, 1), i64)}};
  Value doubled = emit.sub(emit.shl(significand, 1), 1);
  Value rest = emit.shrSigned(doubled, emit.sub(digitBits + 1, shift));
  while (digits.values.size() + 1 < digitsPerAddend) {
    digits.values.push_back(emit.resize(emit.bitAnd(rest, digitMask), i64));
    rest = emit.shrSigned(rest, digitBits);
  }
  digits.values.push_back(emit.resize(rest, i64, /*isSigned=*/true));
  return digits;
}

Expr Limbs::getDigitLimit(const Expr &addends) {
  using namespace launch;
  // The last step adds a carry and the cell's own digit, which need some room.
  return Expr(uint64_t(INT64_MAX) - (uint64_t(1) << 40)) / addends;
}

void Limbs::mergeLastDigit(Emitter &emit, Digits &digits, Value limit) const {
  Value &last = digits.values.back(), &before = digits.values.end()[-2];
  Value merged = emit.add(before, emit.shl(last, digitBits));
  Value fits = digitsPerAddend == 2
                   ? emit.lt(emit.sub(merged, 1), limit)
                   : emit.lt(emit.add(merged, limit), emit.shl(limit, 1));
  before = emit.select(fits, merged, before);
  last = emit.select(fits, int64_t(0), last);
}

void Limbs::moveZero(Emitter &emit, Digits &digits, Value bits,
                     Emitter::Operand limb) const {
  Value isZero = emit.eq(format.getMagnitude(emit, bits), int64_t(0));
  digits.limb = emit.select(isZero, limb, digits.limb);
}

void Limbs::centerZero(Emitter &emit, Digits &digits, Value bits) const {
  moveZero(emit, digits, bits,
           (format.getMaxExponentField() / 2 - 1) / digitBits);
}

Limbs::Range Limbs::findRange(Emitter &emit, Value isFlagged,
                              Load loadFlag) const {
  Type i32 = emit.getInt(32);
  Value zero = emit.constant(i32, 0);
  Value isUnflagged = emit.bitNot(isFlagged);
  Values found = emit.forEach(
      zero, countFlags(), 1, {emit.constant(i32, count), zero},
      [&](Value limb, ValueRange range) {
        Value isUsed =
            emit.bitOr(isUnflagged, emit.ne(loadFlag(limb), int64_t(0)));
        return Values{
            emit.select(isUsed, emit.min(limb, range[0]), range[0]),
            emit.select(isUsed, emit.add(limb, digitsPerAddend), range[1])};
      });
  return {found[0], found[1]};
}

/// Rounds a number to nearest even. Its highest digit is `top`, in limb
/// `topLimb`; `below` holds the next two, and `sticky` is not zero if any lower
/// digit is not.
static Value roundMagnitude(Emitter &emit, const FloatFormat &format,
                            Value topLimb, Value top, Value below,
                            Value sticky) {
  constexpr int64_t leadingBit = 2 * digitBits;
  Type i64 = emit.getInt(64);
  auto getLowBits = [&](Value value, Value count) {
    return emit.bitAnd(value, emit.sub(emit.shl(1, count), 1));
  };
  Value highest = emit.resize(emit.highestBit(emit.bitOr(top, 1)), i64);
  Value leading = emit.shl(top, emit.sub(leadingBit, highest));
  leading = emit.bitOr(leading, emit.shr(below, highest));
  sticky = emit.bitOr(sticky, getLowBits(below, highest));
  leading = emit.bitOr(leading, emit.min(sticky, 1));

  Value position = emit.add(emit.mul(topLimb, digitBits), highest);
  Value kept = emit.min(position, format.fractionBits);
  Value dropped = emit.sub(leadingBit, kept);
  Value odd = emit.bitAnd(emit.shr(leading, dropped), 1);
  Value bias = emit.add(odd, emit.sub(emit.shl(1, emit.sub(dropped, 1)), 1));
  Value significand = emit.shr(emit.add(leading, bias), dropped);
  // The significand's leading bit, and a carry out of it, raise the exponent.
  Value exponent = emit.shl(emit.sub(position, kept), format.fractionBits);
  Value magnitude =
      emit.min(emit.add(exponent, significand), format.getInfinity());
  return emit.select(emit.eq(top, 0), top, magnitude);
}

Value Limbs::round(Emitter &emit, Range range, Load loadLimb,
                   Value first) const {
  Type i64 = emit.getInt(64);
  Value zero = emit.constant(i64, 0);
  Digits own = split(emit, first);
  moveZero(emit, own, first, range.begin);
  Value start = emit.min(range.begin, own.limb);
  Value stop = emit.max(range.end, emit.add(own.limb, digitsPerAddend));
  auto getLimb = [&](Value limb) {
    Value sum = emit.ifElse(
        emit.bitAnd(emit.le(range.begin, limb), emit.lt(limb, range.end)),
        [&] { return Values{loadLimb(limb)}; },
        [&] { return Values{zero}; })[0];
    Value place = emit.sub(limb, own.limb);
    for (auto [i, digit] : llvm::enumerate(own.values))
      sum = emit.add(sum, emit.select(emit.eq(place, i), digit, zero));
    return sum;
  };

  Value lastCarry =
      emit.forEach(start, stop, 1, zero, [&](Value limb, ValueRange carry) {
        return Values{
            emit.shrSigned(emit.add(getLimb(limb), carry[0]), digitBits)};
      })[0];
  Value isNegative = emit.ltSigned(lastCarry, 0);

  // Carries the magnitude upward, and remembers each digit that is not zero
  // with what lies below it. Two more digits take the last carry.
  enum { Carry, Below, Sticky, TopLimb, Top, TopBelow, TopSticky, StateSize };
  Values end = emit.forEach(
      start, emit.add(stop, 2), 1, Values(StateSize, zero),
      [&](Value limb, ValueRange state) {
        Value value = getLimb(limb), negated = emit.sub(zero, value);
        Value sum =
            emit.add(emit.select(isNegative, negated, value), state[Carry]);
        Value digit = emit.bitAnd(sum, digitMask), isZero = emit.eq(digit, 0);
        Values next(StateSize);
        next[Carry] = emit.shrSigned(sum, digitBits);
        next[Below] = emit.shr(state[Below], digitBits);
        next[Below] = emit.bitOr(next[Below], emit.shl(digit, digitBits));
        next[Sticky] =
            emit.bitOr(state[Sticky], emit.bitAnd(state[Below], digitMask));
        next[TopLimb] =
            emit.select(isZero, state[TopLimb], emit.resize(limb, i64));
        next[Top] = emit.select(isZero, state[Top], digit);
        next[TopBelow] = emit.select(isZero, state[TopBelow], state[Below]);
        next[TopSticky] = emit.select(isZero, state[TopSticky], state[Sticky]);
        return next;
      });

  Value bits = emit.resize(roundMagnitude(emit, format, end[TopLimb], end[Top],
                                          end[TopBelow], end[TopSticky]),
                           first.getType());
  return emit.select(isNegative, emit.bitOr(bits, format.getSignBit()), bits);
}

Value Limbs::isReached(Emitter &emit, Range range, Load loadLimb) {
  Values any =
      emit.forEach(range.begin, range.end, 1, emit.constant(emit.getInt(64), 0),
                   [&](Value limb, ValueRange seen) {
                     return Values{emit.bitOr(seen[0], loadLimb(limb))};
                   });
  return emit.ne(any[0], 0);
}

Value Limbs::addTo(Emitter &emit, Range range, Load loadLimb,
                   Value first) const {
  Value finite = format.isFinite(emit, first);
  Value rounded =
      round(emit, range, loadLimb, emit.select(finite, first, int64_t(0)));
  Value special =
      emit.select(format.isNaN(emit, first), format.getQuietNaN(), first);
  return emit.select(finite, rounded, special);
}
