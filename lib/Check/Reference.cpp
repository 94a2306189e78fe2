//===- Reference.cpp - What one operation does to one cell ----------------===//

#include "Check/Reference.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace gpuatomic::check {

const fltSemantics &getSemantics(Scalar type) {
  switch (type) {
  case Scalar::F16:
    return APFloat::IEEEhalf();
  case Scalar::BF16:
    return APFloat::BFloat();
  case Scalar::F32:
    return APFloat::IEEEsingle();
  case Scalar::F64:
    return APFloat::IEEEdouble();
  default:
    llvm_unreachable("not a float type");
  }
}

APFloat toFloat(Scalar type, uint64_t bits) {
  return APFloat(getSemantics(type), APInt(getBitWidth(type), bits));
}

uint64_t toBits(const APFloat &value) {
  return value.bitcastToAPInt().getZExtValue();
}

/// Tells whether the kind only moves bits, whatever their type.
static bool movesBits(Kind kind) {
  return is_contained(
      {Kind::Assign, Kind::Load, Kind::Store, Kind::CompareExchange}, kind);
}

static APInt applyToInteger(Kind kind, const APInt &current,
                            const APInt &operand) {
  switch (kind) {
  case Kind::AddI:
    return current + operand;
  case Kind::SubI:
    return current - operand;
  case Kind::MulI:
    return current * operand;
  case Kind::AndI:
    return current & operand;
  case Kind::OrI:
    return current | operand;
  case Kind::XorI:
    return current ^ operand;
  case Kind::NandI:
    return ~(current & operand);
  case Kind::MinS:
    return APIntOps::smin(current, operand);
  case Kind::MinU:
    return APIntOps::umin(current, operand);
  case Kind::MaxS:
    return APIntOps::smax(current, operand);
  case Kind::MaxU:
    return APIntOps::umax(current, operand);
  case Kind::IncWrap:
    return current.uge(operand) ? APInt::getZero(current.getBitWidth())
                                : current + 1;
  case Kind::DecWrap:
    return current.isZero() || current.ugt(operand) ? operand : current - 1;
  case Kind::SubUCond:
    return current.uge(operand) ? current - operand : current;
  case Kind::SubUSat:
    return current.usub_sat(operand);
  case Kind::Update:
    return current * 5 + operand;
  default:
    llvm_unreachable("not an integer kind");
  }
}

static APFloat
applyToFloat(Kind kind, APFloat current, APFloat operand,
             RoundingMode rounding = RoundingMode::NearestTiesToEven) {
  switch (kind) {
  case Kind::AddF:
    current.add(operand, rounding);
    return current;
  case Kind::SubF:
    current.subtract(operand, rounding);
    return current;
  case Kind::MulF:
    current.multiply(operand, rounding);
    return current;
  case Kind::MinimumF:
    return minimum(current, operand);
  case Kind::MaximumF:
    return maximum(current, operand);
  case Kind::MinNumF:
    return minimumnum(current, operand);
  case Kind::MaxNumF:
    return maximumnum(current, operand);
  case Kind::Update:
    operand.subtract(current, rounding);
    return operand;
  default:
    llvm_unreachable("not a float kind");
  }
}

static uint64_t multiplyComplex(uint64_t left, uint64_t right) {
  APFloat a = toFloat(Scalar::F32, Lo_32(left));
  APFloat b = toFloat(Scalar::F32, Hi_32(left));
  APFloat c = toFloat(Scalar::F32, Lo_32(right));
  APFloat d = toFloat(Scalar::F32, Hi_32(right));
  return Make_64(toBits(a * d + b * c), toBits(a * c - b * d));
}

Reference Reference::get(const Case &c, const Target &target) {
  Reference reference{c.operation.kind, c.type->cell};
  Scalar computedIn = reference.type;
  if (computedIn == Scalar::BF16 || computedIn == Scalar::ComplexF32 ||
      (computedIn == Scalar::F16 && !target.hasF16))
    computedIn = Scalar::F32;

  if (reference.kind == Kind::AddF || reference.kind == Kind::SubF)
    reference.mayFlush = c.operation.flavor != Operation::Flavor::Preserve;
  else if (reference.kind == Kind::MulF || reference.kind == Kind::Update)
    reference.mayFlush =
        !isInteger(computedIn) && !target.keepsSubnormals.count(computedIn);
  return reference;
}

uint64_t Reference::apply(uint64_t current, const Access &access) const {
  if (kind == Kind::Load ||
      (kind == Kind::CompareExchange && current != access.expected))
    return current;
  if (movesBits(kind))
    return access.operand;
  if (type == Scalar::ComplexF32 && kind == Kind::MulF)
    return multiplyComplex(current, access.operand);
  if (type == Scalar::ComplexF32) {
    Reference part{kind, Scalar::F32};
    return Make_64(part.apply(Hi_32(current), {Hi_32(access.operand)}),
                   part.apply(Lo_32(current), {Lo_32(access.operand)}));
  }
  if (!isInteger(type))
    return toBits(applyToFloat(kind, toFloat(type, current),
                               toFloat(type, access.operand)));
  unsigned width = getBitWidth(type);
  return applyToInteger(kind, APInt(width, current),
                        APInt(width, access.operand))
      .getZExtValue();
}

uint64_t Reference::canonicalize(uint64_t bits) const {
  if (movesBits(kind) || isInteger(type))
    return bits;
  if (type == Scalar::ComplexF32) {
    // The signs of a complex product's zeros depend on the grouping.
    Reference part{kind == Kind::MulF ? Kind::MinNumF : kind, Scalar::F32};
    return Make_64(part.canonicalize(Hi_32(bits)),
                   part.canonicalize(Lo_32(bits)));
  }
  APFloat value = toFloat(type, bits);
  if (value.isNaN())
    return toBits(APFloat::getQNaN(value.getSemantics()));
  if (value.isZero() && (kind == Kind::MinNumF || kind == Kind::MaxNumF))
    return 0;
  return bits;
}

/// The value itself and, for a subnormal, the zero that it is flushed to.
static SmallVector<APFloat, 2> getReadings(const APFloat &value) {
  if (!value.isDenormal())
    return {value};
  return {value, APFloat::getZero(value.getSemantics(), value.isNegative())};
}

bool Reference::allows(uint64_t current, const Access &access,
                       uint64_t result) const {
  if (canonicalize(apply(current, access)) == canonicalize(result))
    return true;
  if (movesBits(kind) || isInteger(type))
    return false;
  if (type == Scalar::ComplexF32) {
    Reference part{kind, Scalar::F32, mayFlush};
    return kind != Kind::MulF &&
           part.allows(Hi_32(current), {Hi_32(access.operand)},
                       Hi_32(result)) &&
           part.allows(Lo_32(current), {Lo_32(access.operand)}, Lo_32(result));
  }
  if (!mayFlush)
    return false;

  for (const APFloat &left : getReadings(toFloat(type, current))) {
    for (const APFloat &right : getReadings(toFloat(type, access.operand))) {
      APFloat rounded = applyToFloat(kind, left, right);
      if (canonicalize(toBits(rounded)) == canonicalize(result))
        return true;
      // Hardware may test for a subnormal result before it rounds or after.
      bool isTiny = rounded.isDenormal() ||
                    applyToFloat(kind, left, right, RoundingMode::TowardZero)
                        .isDenormal();
      if (isTiny && toFloat(type, result).isZero())
        return true;
    }
  }
  return false;
}

} // namespace gpuatomic::check
